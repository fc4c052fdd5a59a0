import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { CredentialsError } from "./errors.ts";
import { readCredentialFile, REREAD_MS, type ConnectionOptions, type Credentials } from "./identity.ts";

export const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Finds credentials as kubectl does: the flag, `KUBECONFIG`, `~/.kube/config`, then the Pod's service account. */
export async function loadCredentials(options: ConnectionOptions = {}, env = process.env): Promise<Credentials> {
  const listed = (env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  const candidates = listed.length > 0 ? listed : [join(env.HOME ?? homedir(), ".kube", "config")];
  const files = options.kubeconfig ? [options.kubeconfig] : candidates.filter((file) => existsSync(file));
  if (files.length > 0 || options.server) return (await import("./kubeconfig.ts")).fromKubeconfig(files, options, env);
  if (env.KUBERNETES_SERVICE_HOST && listed.length === 0) return inCluster(env);
  throw new CredentialsError(`no cluster to connect to: ${candidates.join(", ")} does not exist. Set KUBECONFIG.`);
}

export function inCluster(env: NodeJS.ProcessEnv, folder = SERVICE_ACCOUNT_FOLDER): Credentials {
  const host = env.KUBERNETES_SERVICE_HOST ?? "";
  const read = (name: string) => readCredentialFile(join(folder, name)).trim();
  return {
    server: new URL(`https://${host.includes(":") ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? "443"}`),
    ca: read("ca.crt"),
    namespace: read("namespace"),
    identify: () => Promise.resolve({ token: read("token"), expires: Date.now() + REREAD_MS }),
  };
}
