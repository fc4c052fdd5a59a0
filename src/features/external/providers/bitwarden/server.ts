// How bitwarden-sdk-server is reached, and what its failures mean. It reports all of Bitwarden's as 400, with text.
import { Problem } from "../../../../problem.ts";
import { checkProxiedServer, checkTenantServer, parseServer } from "../../../../remote/address.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import type { Reply } from "../../../../remote/http.ts";
import { Service, type ServiceSettings } from "../../../../remote/service.ts";
import type { BitwardenConfig } from "./schema.ts";

const says = ({ status, bytes }: Reply, words: RegExp) => status === 400 && words.test(bytes.toString());
const LOGIN = /failed to login/;

/** Bitwarden answers so for a secret that is absent, and for one that the token may not use. */
export const isNotFound = (reply: Reply): boolean => says(reply, /\b404 Not Found/) && !says(reply, LOGIN);

const explain: ServiceSettings["explain"] = (reply, { name, needs = "" }) => {
  if (says(reply, /\[5\d\d |error sending request/))
    return new Problem("Unreachable", `bitwarden-sdk-server got no answer from Bitwarden at ${name}. See its log.`);
  if (says(reply, LOGIN) || says(reply, /\b401 Unauthorized/))
    return new Problem("LoginFailed", "Bitwarden refused the access token. Check it, and apiURL and identityURL.");
  if (!isNotFound(reply) && !says(reply, /\b403 Forbidden/)) return undefined;
  const cure = `Check organizationID and projectID. The machine account needs ${needs}`;
  return new Problem("Denied", `Bitwarden denied ${name}. ${cure}.`);
};

/** The server calls these URLs for us, as a proxy would, so a tenant's must pass the same guard. */
async function headerFor(name: string, given: string | undefined, { access, environment }: Connection) {
  if (!given) return {};
  const url = parseServer(given);
  if (!access.trusted) {
    checkTenantServer(url, environment.allowedServers);
    await checkProxiedServer(url, environment.allowedServers);
  }
  return { [name]: url.href.replace(/\/$/, "") };
}

export async function serviceFor(spec: BitwardenConfig, connection: Connection): Promise<Service> {
  const { access } = connection;
  const { bitwardenServerSDKURL: url, caBundle, caProvider } = spec;
  if (!url)
    throw new Problem("InvalidSpec", "bitwardenServerSDKURL is not set. Run bitwarden-sdk-server, and name it.");
  const urls = {
    ...(await headerFor("warden-api-url", spec.apiURL, connection)),
    ...(await headerFor("warden-identity-url", spec.identityURL, connection)),
  };
  const token = await credential(access, spec.auth.secretRef.credentials);
  // Unlike other stores' caBundle, this one is text.
  const ca = await access.certificates({ caBundle: caBundle && Buffer.from(caBundle).toString("base64"), caProvider });
  const settings: ServiceSettings = {
    provider: "bitwardensecretsmanager",
    title: "Bitwarden",
    url,
    tls: { ca },
    identity: token,
    logIn: token,
    authorize: () => ({ "warden-access-token": token, ...urls }),
    isThrottled: (reply) => says(reply, /\b429 Too Many/),
    explain,
  };
  return new Service(settings, connection);
}
