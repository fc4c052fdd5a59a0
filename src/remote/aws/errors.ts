import { ProxyError } from "../../kube/proxy.ts";
import { Problem, type Reason } from "../../problem.ts";
import { networkProblem } from "../network.ts";

const causes: [name: RegExp, reason: Reason, cause: string][] = [
  [/^AccessDenied/, "Denied", "was denied. The identity's IAM policy, or the role's trust policy, must allow it"],
  [/Throttl|TooMany|RequestLimit/, "Throttled", "is being throttled"],
  [
    /^(UnrecognizedClient|InvalidClientTokenId|.*Signature|ExpiredToken)/,
    "LoginFailed",
    "failed: the keys are wrong or expired",
  ],
  [/^(InvalidIdentityToken|IDP)/, "LoginFailed", "failed: AWS does not accept the service account's token"],
  [/^CredentialsProviderError/, "LoginFailed", "could not be found in the operator's environment"],
  [/^(Decryption|Encryption)Failure|^InvalidKeyId|^KMS/, "Denied", "failed: the KMS key cannot be used"],
  [/^InvalidRequestException/, "InvalidReply", "was refused. The secret may be scheduled for deletion: restore it"],
  [/^TimeoutError/, "Unreachable", "was not answered in time"],
];

/** Only the error's name is shown: AWS's messages quote what was sent. */
export function awsProblem(action: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof ProxyError) return networkProblem("AWS", error);
  const name = error instanceof Error && /^\w{1,60}$/.test(error.name) ? error.name : "Error";
  const [, reason, cause] = causes.find(([pattern]) => pattern.test(name)) ?? [];
  if (reason && cause) return new Problem(reason, `AWS ${action} ${cause}.`);
  return name === "Error"
    ? networkProblem("AWS", error)
    : new Problem("InvalidReply", `AWS ${action} failed with ${name}.`);
}
