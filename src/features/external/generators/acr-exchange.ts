// Trades an Entra token for one of a container registry's.
import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { parseServer } from "../../../remote/address.ts";
import { clouds } from "../../../remote/azure/clouds.ts";
import * as entra from "../../../remote/azure/login.ts";
import type { Access, Connection } from "../../../remote/connection.ts";
import { credential } from "../../../remote/credentials.ts";
import { expiryOf } from "../../../remote/jwt.ts";
import { Service, type ServiceSettings } from "../../../remote/service.ts";
import type { AcrSpec } from "./acr-schema.ts";
import type { Generated } from "./generator.ts";

const USERNAME = "00000000-0000-0000-0000-000000000000";
const refreshReply = z.object({ refresh_token: z.string().min(1) });
const accessReply = z.object({ access_token: z.string().min(1) });

async function loginOf(spec: AcrSpec, access: Access, url: string): Promise<entra.AzureLogin> {
  const { servicePrincipal, managedIdentity, workloadIdentity } = spec.auth;
  const authority = entra.authorityOf(spec.environmentType);
  if (servicePrincipal) {
    const { clientId, clientSecret } = servicePrincipal.secretRef;
    const application = { authority, tenant: spec.tenantId ?? "", client: await credential(access, clientId) };
    return entra.withSecret(application, await credential(access, clientSecret));
  }
  if (!managedIdentity && !workloadIdentity)
    throw new Problem("InvalidSpec", "auth needs servicePrincipal, managedIdentity or workloadIdentity.");
  const ref = managedIdentity ? undefined : workloadIdentity?.serviceAccountRef;
  if (ref) {
    const account = access.serviceAccount(ref);
    const { [entra.CLIENT_ANNOTATION]: client = "", [entra.TENANT_ANNOTATION]: tenant } = await account.annotations();
    return entra.withServiceAccount(
      { authority, client, tenant: tenant ?? spec.tenantId ?? "" },
      account,
      ref.audiences,
    );
  }
  entra.checkOperatorTokenFor(access, parseServer(url), clouds[spec.environmentType]?.registry);
  return managedIdentity
    ? entra.withManagedIdentity(access, managedIdentity.identityId)
    : entra.withPodToken(access, authority);
}

export async function issueAcrToken(spec: AcrSpec, connection: Connection): Promise<Generated> {
  const { registry: service, tenantId: tenant, scope } = spec;
  if (!/^[\w.-]+(:\d+)?$/.test(service))
    throw new Problem("InvalidSpec", "registry must be a host, such as shop.azurecr.io, with no scheme or path.");
  const url = `https://${service}`;
  const login = await loginOf(spec, connection.access, url);
  const cure = "Give the identity the role AcrPull on the registry, and check tenantId and scope";
  const logIn: ServiceSettings["logIn"] = async (exchange) => {
    const { value } = await login.token(exchange, `https://${clouds[spec.environmentType]?.management ?? ""}`);
    const trade = { grant_type: "access_token", service, tenant, access_token: value };
    const refresh = await exchange(
      url,
      { name: "Exchange", path: "/oauth2/exchange", form: trade, cure },
      refreshReply,
    );
    if (!scope) return { value: refresh.refresh_token };
    const form = { grant_type: "refresh_token", service, scope, ...refresh };
    return {
      value: (await exchange(url, { name: "Token", path: "/oauth2/token", form, cure }, accessReply)).access_token,
    };
  };
  const settings = {
    provider: "ACRAccessToken",
    title: "Azure Container Registry",
    url,
    identity: login.identity,
    logIn,
  };
  const { value: password } = await new Service(settings, connection).newToken();
  const values = mapValues(Object.entries({ username: USERNAME, password }), (text) => Buffer.from(text));
  return { values, expires: expiryOf(password) };
}
