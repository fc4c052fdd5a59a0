// What the key services that are called through `Service` share.
import { Problem } from "../../problem.ts";
import { ProxyProblem } from "../network.ts";
import type { ServiceConnection } from "../service.ts";
import { SharedObjects } from "../shared.ts";
import { KMS_TIMEOUT_MS } from "./kms.ts";

/** A connection that may reach any server as the process itself. The caller must have checked who chose the server. */
export function ownConnection(): ServiceConnection {
  const shared = new SharedObjects();
  return {
    access: { trusted: true, operatorIdentity: () => undefined },
    environment: {
      share: (identity, make) => shared.share(identity, make),
      measure: (_provider, _call, request) => request(),
      allowedServers: [],
      timeoutMs: KMS_TIMEOUT_MS,
    },
  };
}

/** Gives a failure the reason KmsError. Advice that names a field of a SecretStore is left out. */
export function asKmsError(error: unknown): never {
  if (!(error instanceof Problem)) throw error;
  const storeAdvice = /(?<=\.) [^.]*(caBundle|the store|serviceAccountRef|identityId|Refresh less).*$/;
  throw new Problem("KmsError", error instanceof ProxyProblem ? error.message : error.message.replace(storeAdvice, ""));
}
