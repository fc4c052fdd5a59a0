// What `run` and `diff` both do before any work begins.
import { createHash } from "node:crypto";
import { Guard } from "../converge/guard.ts";
import { loadCredentials } from "../kube/credentials.ts";
import { Transport } from "../kube/transport.ts";
import type { Core } from "./core.ts";
import { chosenFeatures, features } from "./features.ts";
import { servedNamespaces, type Options } from "./flags.ts";

/** @param home the operator's namespace. By default, that of the credentials. */
export async function connectAs(options: Options, home: string | undefined) {
  const credentials = await loadCredentials({
    kubeconfig: options.kubeconfig || undefined,
    context: options.context || undefined,
  });
  const transport = new Transport(credentials);
  const namespace = [home, credentials.namespace].find(Boolean) ?? "default";
  const guard = new Guard({
    ...options,
    namespace,
    serviceAccount: serviceAccountOf((await transport.identity()).token),
    rules: features.flatMap((feature) => feature.protects?.(options, namespace) ?? []),
  });
  return { transport, namespace, guard, install: installName(options, namespace) };
}

/** Resolves with the names of the features that run. */
export async function setUpFeatures({ runtime }: Core, options: Options): Promise<string[]> {
  const chosen = chosenFeatures(options.features);
  if (options.keyBackupRecipient.length > 0 && !runtime.preview)
    runtime.keyBackup = await (await import("./key-backup.ts")).keepKeyBackup(runtime, options.keyBackupRecipient);
  for (const feature of features) await feature.watchKeys?.(runtime);
  for (const feature of chosen) await feature.setUp(runtime, options);
  return chosen.map(({ name }) => name);
}

/** Installs that serve different parts of a cluster must not share a Lease. */
function installName(options: Options, home: string): string {
  const namespaces = servedNamespaces(options, home);
  if (options.leaderElectLease) return options.leaderElectLease;
  if (!namespaces && !options.labelSelector) return "sealwright";
  return `sealwright-${createHash("sha256")
    .update(JSON.stringify([namespaces, options.labelSelector]))
    .digest("hex")
    .slice(0, 8)}`;
}

function serviceAccountOf(token = ""): string | undefined {
  const claims = Buffer.from(token.split(".")[1] ?? "", "base64url").toString();
  return /"sub":"system:serviceaccount:[^:"]+:([^"]+)"/.exec(claims)?.[1];
}
