// Chooses a store's login, and words Key Vault's failures.
import { dig, textOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { parseServer } from "../../../../remote/address.ts";
import { clouds, isInDomain } from "../../../../remote/azure/clouds.ts";
import * as entra from "../../../../remote/azure/login.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import type { ServiceAccountRef } from "../../../../remote/references.ts";
import { Service, type ServiceSettings } from "../../../../remote/service.ts";
import { usesOperatorIdentity, type AzureConfig } from "./schema.ts";

export const API_VERSION = { "api-version": "7.0" };

async function asAccount(spec: AzureConfig, access: Access, authority: string, ref: ServiceAccountRef) {
  const account = access.serviceAccount(ref);
  const annotations = await account.annotations();
  const { clientId, tenantId } = (spec.useAzureSDK ? undefined : spec.authSecretRef) ?? {};
  const either = (stated: string | undefined, annotation: string) => {
    const annotated = annotations[annotation];
    if (!stated || !annotated || stated === annotated || spec.useAzureSDK) return stated || annotated;
    const cause = `the store and the annotation ${annotation} of ServiceAccount "${account.id}" disagree`;
    throw new Problem("InvalidSpec", `${cause}. Remove one of them.`);
  };
  const client = either(clientId && (await credential(access, clientId)), entra.CLIENT_ANNOTATION) ?? "";
  const stated = tenantId ? await credential(access, tenantId) : spec.tenantId;
  const tenant = either(stated, entra.TENANT_ANNOTATION) ?? process.env.AZURE_TENANT_ID ?? "";
  return entra.withServiceAccount({ authority, tenant, client }, account, ref.audiences);
}

async function loginOf(spec: AzureConfig, access: Access): Promise<entra.AzureLogin> {
  if (spec.authType === "ManagedIdentity") return entra.withManagedIdentity(access, spec.identityId);
  const custom = spec.customCloudConfig?.activeDirectoryEndpoint;
  const authority = custom || entra.authorityOf(spec.environmentType);
  if (spec.authType === "WorkloadIdentity") {
    if (spec.serviceAccountRef) return asAccount(spec, access, authority, spec.serviceAccountRef);
    if (custom) entra.checkOperatorTokenFor(access, parseServer(custom), clouds[spec.environmentType]?.login);
    return entra.withPodToken(access, authority);
  }
  const { clientId, clientSecret, clientCertificate } = spec.authSecretRef ?? {};
  if (!clientId || !clientSecret === !clientCertificate)
    throw new Problem("InvalidSpec", "authSecretRef needs clientId, and either clientSecret or clientCertificate.");
  const application = { authority, tenant: spec.tenantId ?? "", client: await credential(access, clientId) };
  return clientCertificate
    ? entra.withCertificate(application, await access.secret(clientCertificate))
    : entra.withSecret(application, await credential(access, clientSecret));
}

const explain: ServiceSettings["explain"] = ({ body }) => {
  const code = textOf(dig(body, "error", "innererror", "code"));
  if (code.endsWith("Disabled")) return new Problem("Denied", "it is disabled in Key Vault. Enable it.");
  if (/^ForbiddenBy(Firewall|Connection)$/.test(code))
    return new Problem("Denied", "the vault's network rules keep the operator out. Allow the cluster's network.");
  if (/^ObjectIs(DeletedButRecoverable|BeingDeleted)$/.test(code))
    return new Problem("PendingDeletion", "Key Vault keeps a deleted object of this name. Recover it, or purge it.");
  return undefined;
};

/** Asks a vault outside the known clouds which resource its tokens are for. It may name only a domain that it lies in. */
async function challengedResource(vault: Service, url: URL): Promise<string> {
  const call = { name: "Challenge", path: "/secrets", query: API_VERSION };
  const reply = await vault.send(call);
  if (reply.status >= 500) throw vault.failure(call, reply);
  const [, named = ""] = /\b(?:resource|scope)="([^"]+)"/.exec(String(reply.headers["www-authenticate"])) ?? [];
  if (URL.canParse(named) && isInDomain(url, new URL(named).hostname)) return named.replace(/\/(\.default)?$/, "");
  throw new Problem("InvalidReply", "the vault does not ask for a token for its own domain. Check vaultUrl.");
}

export async function vaultService(spec: AzureConfig, connection: Connection): Promise<Service> {
  const url = parseServer(spec.vaultUrl);
  const domain = clouds[spec.environmentType]?.vault;
  if (usesOperatorIdentity(spec)) entra.checkOperatorTokenFor(connection.access, url, domain);
  const login = await loginOf(spec, connection.access);
  const vault = { provider: "azurekv", title: "Key Vault", url: spec.vaultUrl, explain };
  const known = domain && (!spec.useAzureSDK || isInDomain(url, domain)) ? `https://${domain}` : undefined;
  const challenge = () => challengedResource(new Service({ ...vault, identity: "", logIn: "" }, connection), url);
  const logIn: ServiceSettings["logIn"] = async (exchange) => login.token(exchange, known ?? (await challenge()));
  return new Service({ ...vault, realm: known ?? url.origin, identity: login.identity, logIn }, connection);
}
