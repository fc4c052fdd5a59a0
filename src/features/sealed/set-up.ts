import type { Runtime } from "../../converge/runtime.ts";
import { publishCertificate } from "./certificate.ts";
import type { Options } from "./flags.ts";
import { KeyKeeper } from "./key-keeper.ts";
import { createMetrics, exportConditions, exportKeys } from "./metrics.ts";
import { SealedReconciler } from "./reconciler.ts";
import { serveRoutes } from "./routes.ts";
import { SEALED_SECRETS, type SealedSecret } from "./schema.ts";

/** A standby cannot learn why the leader makes no key, so it stops waiting for one. */
const STANDBY_WAIT_SECONDS = 30;

export async function setUp(runtime: Runtime, options: Options): Promise<void> {
  if (options.keyWrap.length > 0) await (await import("./wrapping.ts")).checkWrappers(options.keyWrap);
  const metrics = createMetrics(runtime.metrics);
  const keeper = new KeyKeeper(runtime, options, () => metrics.decryptions.inc());
  const cache = runtime.watch<SealedSecret>(SEALED_SECRETS, { sharded: true });
  runtime.serve(new SealedReconciler(runtime, cache, keeper, options, metrics));
  runtime.writer.register(SEALED_SECRETS.kind, async (name, { metadata }) => {
    const place = { namespace: metadata.namespace, name };
    return (
      name === metadata.name && (cache.get(place) ?? (await runtime.client.get(SEALED_SECRETS, place))) !== undefined
    );
  });

  if (runtime.keyBackup)
    (await import("./backup.ts")).backUpKeys(runtime, runtime.keyBackup, keeper, options.keyPrefix);
  publishCertificate(runtime, keeper.keyring);
  serveRoutes(runtime, keeper, options, metrics);
  exportKeys(runtime.metrics, keeper, () => runtime.leading());
  if (!options.metricsOmitSecretLabels) exportConditions(runtime.metrics, cache);
  runtime.requireForReadiness(() => {
    const gaveUp =
      (keeper.obstacle ?? keeper.lockProblem ?? keeper.backupProblem) !== undefined ||
      (!runtime.leading() && process.uptime() > STANDBY_WAIT_SECONDS);
    return keeper.keyring.sealingKey() || gaveUp ? undefined : "there is no sealing key yet";
  });
}
