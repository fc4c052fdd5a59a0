import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { CredentialsError } from "./errors.ts";

/** Who we are to the API server. It can change while we run. */
export interface Identity {
  token?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  /** When it must be loaded again, in epoch milliseconds. */
  expires: number;
}

export interface Credentials {
  server: URL;
  ca?: string | undefined;
  serverName?: string | undefined;
  insecure?: boolean | undefined;
  proxy?: URL | undefined;
  /** The namespace of the context or of the service account, if there is one. */
  namespace?: string | undefined;
  /** Sent with every request: impersonation and basic authentication. */
  headers?: Record<string, string | string[]>;
  /** Loads the identity afresh. The transport calls it once at a time, on expiry and after a 401. */
  identify(): Promise<Identity>;
}

/** kubectl's connection flags. */
export interface ConnectionOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  cluster?: string | undefined;
  user?: string | undefined;
  server?: string | undefined;
  token?: string | undefined;
  username?: string | undefined;
  password?: string | undefined;
  certificateAuthority?: string | undefined;
  clientCertificate?: string | undefined;
  clientKey?: string | undefined;
  tlsServerName?: string | undefined;
  insecureSkipTlsVerify?: boolean | undefined;
  proxyUrl?: string | undefined;
  as?: string | undefined;
  asUid?: string | undefined;
  asGroup?: string[] | undefined;
}

export const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Token and certificate files are replaced on disk well before they expire. */
export const REREAD_MS = 60_000;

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

export function readCredentialFile(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new CredentialsError(`cannot read ${file} (${(error as NodeJS.ErrnoException).code ?? "unknown error"})`);
  }
}
