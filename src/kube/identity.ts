import { readFileSync } from "node:fs";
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

/** Token and certificate files are replaced on disk well before they expire. */
export const REREAD_MS = 60_000;

export function readCredentialFile(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new CredentialsError(`cannot read ${file} (${(error as NodeJS.ErrnoException).code ?? "unknown error"})`);
  }
}
