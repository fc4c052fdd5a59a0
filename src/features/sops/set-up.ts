import { Counter } from "prom-client";
import { OwnedSecrets } from "../../converge/owned.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Options } from "./flags.ts";
import { guardIdentities } from "./keys/guard.ts";
import { Keyring } from "./keys/keyring.ts";
import { SopsReconciler, Suspended } from "./reconciler.ts";
import { SOPS_SECRETS, type SopsSecret } from "./schema.ts";

export async function setUp(runtime: Runtime, { sopsKeys, defaultEnforceOwnership }: Options): Promise<void> {
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers: [runtime.metrics] });
  const unwraps = counter("sealwright_sops_unwraps_total", "Attempts to unwrap a SopsSecret's data key.", "source");
  // sops-secrets-operator's names, as it spells them.
  const [successes, failures, suspends] = ["successes", "failures", "suspends"].map((outcome) =>
    counter(`sopssecrets_reconcilation_${outcome}_total`, `Reconciles of SopsSecrets: ${outcome}.`),
  );

  const keyring = new Keyring(runtime, sopsKeys, (source) => unwraps.inc({ source }));
  await keyring.start();
  guardIdentities(runtime);

  const cache = runtime.watch<SopsSecret>(SOPS_SECRETS, { sharded: true });
  const owned = new OwnedSecrets(runtime.secretsWithOwners(SOPS_SECRETS), SOPS_SECRETS);
  runtime.serve(new SopsReconciler(runtime, cache, owned, keyring, defaultEnforceOwnership), {
    onResult(_job, result) {
      if (result.state === "ready") successes?.inc();
      if (result.state === "failed") (result.problem instanceof Suspended ? suspends : failures)?.inc();
    },
  });
  runtime.writer.register(SOPS_SECRETS.kind, async (name, { metadata: { namespace } }) => {
    const place = { namespace, name };
    return (cache.get(place) ?? (await runtime.client.get(SOPS_SECRETS, place))) !== undefined;
  });
}
