// Vault's failures in our own words. Its text is matched and never repeated, since a server can put anything there.
import { dig } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Reply } from "../../../../remote/http.ts";

export const says = (reply: Reply, words: RegExp): boolean =>
  words.test(`${dig(reply.body, "errors") ?? ""}${dig(reply.body, "warnings") ?? ""}`);

export const succeeded = ({ status }: Reply): boolean => status === 200 || status === 204;

/** @param capability what the request needs of a policy, such as "read". */
export function failure(reply: Reply, capability: string, path: string): Problem {
  const { status } = reply;
  if (status === 503 && says(reply, /sealed/i)) return new Problem("Sealed", "Vault is sealed. Unseal it.");
  if (status === 403 && says(reply, /invalid token/)) {
    return new Problem("Denied", "Vault does not know the token (403): it is wrong, expired or revoked.");
  }
  if (status === 403) {
    return new Problem(
      "Denied",
      `permission denied (403). The identity needs the "${capability}" capability on ${path}.`,
    );
  }
  if (status === 404 && says(reply, /no handler for route/)) {
    return new Problem("UnknownMount", `no secrets engine is mounted there. Check the store's path and namespace.`);
  }
  if (status === 404 && says(reply, /versioned K\/V/)) return wrongVersion("v2");
  if (status === 429) return new Problem("Throttled", "Vault is limiting requests (429).");
  if (status === 400 && reply.body === undefined) {
    return new Problem(
      "InvalidReply",
      "the server answered 400, and not as Vault does. Check the URL's scheme and port.",
    );
  }
  return new Problem("InvalidReply", `Vault gave an unexpected answer (${status}) for ${path}. See Vault's own log.`);
}

export const wrongVersion = (actual: "v1" | "v2"): Problem =>
  new Problem(
    "WrongVersion",
    `the mount is KV ${actual}, and the store does not read it so. Set version: ${actual}, and path to the mount alone.`,
  );

const loginCauses: [RegExp, string][] = [
  [/invalid role or secret ID|invalid (secret|role) id/i, "the role ID or secret ID is wrong or used up"],
  [/invalid username or password|ldap operation failed/i, "the user name or password is wrong"],
  [/invalid role name|role .* could not be found/i, "the role does not exist"],
  [/(service account name|namespace) not authorized/i, "the role is not bound to this service account"],
  [/IAM Principal .* does not belong/i, "the role is not bound to this AWS identity"],
  [/X-Vault-AWS-IAM-Server-ID/i, "vaultAwsIamServerID is not the value that the method expects"],
  [/scoped to a valid region/i, "region is not that of the method's STS endpoint"],
  [/audience/i, "the token's audience is not the role's"],
  [/certificate/i, "the client certificate is not accepted"],
];

export function loginFailure(reply: Reply, path: string): Problem {
  if (says(reply, /sealed/i) || reply.status === 429 || !reply.body) return failure(reply, "update", path);
  const cause = loginCauses.find(([words]) => says(reply, words))?.[1] ?? "check the mount, role and credentials";
  return new Problem("LoginFailed", `Vault refused the login at ${path} (${reply.status}): ${cause}.`);
}
