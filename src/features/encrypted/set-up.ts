import type { Runtime } from "../../converge/runtime.ts";
import { SECRETS } from "../../kube/objects.ts";
import { ConfigReconciler } from "./config-reconciler.ts";
import { guardSecretsOf } from "./guard.ts";
import { Keyrings } from "./keyrings.ts";
import { EncryptedReconciler } from "./reconciler.ts";
import { CONFIGS, ENCRYPTED_SECRETS, type Config, type EncryptedSecret } from "./schema.ts";

/** @param namespace where the configs and their Secrets live. It need not be one of those served. */
export function setUp(runtime: Runtime, namespace: string): void {
  const namespaces = [namespace];
  const served = runtime.namespaces?.includes(namespace) ?? true;
  const secrets = served ? runtime.metadata(SECRETS) : runtime.watch(SECRETS, { namespaces, metadataOnly: true });
  const keyrings = new Keyrings(runtime, namespace, secrets);
  const configs = runtime.watch<Config>(CONFIGS, { namespaces });
  const cache = runtime.watch<EncryptedSecret>(ENCRYPTED_SECRETS, { sharded: true });

  runtime.keyBackup?.cover(namespace);
  runtime.serve(new ConfigReconciler(runtime, configs, keyrings));
  runtime.serve(new EncryptedReconciler(runtime, cache, configs, keyrings));

  runtime.writer.register(ENCRYPTED_SECRETS.kind, async (name, { metadata }) => {
    if (name !== metadata.name) return false;
    return (cache.get(metadata) ?? (await runtime.client.get(ENCRYPTED_SECRETS, metadata))) !== undefined;
  });
  if (!served) guardSecretsOf(runtime, configs);
}
