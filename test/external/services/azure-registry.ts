// The generator ACRAccessToken. The vault's mock also stands in for the registry.
import { expect, test } from "vitest";
import { acrToken } from "../../../src/features/external/generators/acr.ts";
import { extension } from "../../support/index.ts";
import { connectionFor } from "../contract.ts";
import { generated } from "../world.ts";
import { CLIENT_SECRET, entra, jwtOf, jwtPart } from "./entra.ts";

const EXPIRY = 4102444800;

export function answerAsRegistry({ path, form, headers }) {
  const { grant_type: grant, service, tenant, scope } = form;
  const isExchange = path === "/oauth2/exchange" && form.access_token === "for:https://management.azure.com";
  const isNarrowing = path === "/oauth2/token" && jwtPart(form.refresh_token).is === "refresh";
  if (service !== headers.host) return { status: 400, json: { errors: [] } };
  if (isExchange && grant === "access_token")
    return { json: { refresh_token: jwtOf({ is: "refresh", tenant, exp: EXPIRY }) } };
  if (isNarrowing && grant === "refresh_token")
    return { json: { access_token: jwtOf({ is: "access", scope, exp: EXPIRY - 1 }) } };
  return { status: 401, json: { errors: [] } };
}

export function testRegistry({ mock }) {
  const secretRef = { clientId: { name: "client" }, clientSecret: { name: `${CLIENT_SECRET}\n` } };
  const specWith = (changes) =>
    acrToken.schema.parse({
      registry: new URL(mock.url).host,
      tenantId: "tenant",
      auth: { servicePrincipal: { secretRef } },
      ...changes,
    });
  const issue = (changes = {}, connection?) => acrToken.generate(specWith(changes), connectionFor(connection));

  test("ACRAccessToken gives a refresh token, or with a scope an access token, and says when it ends", async () => {
    const summary = ({ values, expires }) => [
      `${values.get("username")}`,
      jwtPart(`${values.get("password")}`),
      expires,
    ];
    const username = "00000000-0000-0000-0000-000000000000";
    const scope = "repository:web:pull";
    expect(summary(await issue())).toEqual([username, { is: "refresh", tenant: "tenant", exp: EXPIRY }, EXPIRY * 1000]);
    expect(summary(await issue({ scope }))).toEqual([
      username,
      { is: "access", scope, exp: EXPIRY - 1 },
      (EXPIRY - 1) * 1000,
    ]);
  });

  test("ACRAccessToken names the cure of a refusal, and of a faulty spec", async () => {
    await expect(issue({ registry: mock.url })).rejects.toThrow(/no scheme or path/);
    await expect(issue({ auth: {} })).rejects.toThrow(/auth needs/);
    await expect(issue({}, { environment: { allowedServers: ["listed.invalid"] } })).rejects.toMatchObject({
      reason: "ForbiddenServer",
    });
    mock.fault = () => ({ status: 401, json: { errors: [] } });
    await expect(issue()).rejects.toThrow(/AcrPull/);
  });

  test.for(["managedIdentity", "workloadIdentity"])(
    "ACRAccessToken keeps the operator's %s from a tenant's registry",
    async (method) => {
      const [auth, sent] = [{ [method]: {} }, mock.requests.length + entra.mock.requests.length];
      expect(acrToken.usesOperatorIdentity(specWith({ auth }))).toBe(true);
      await expect(issue({ auth })).rejects.toThrow(/may not act as the operator/);
      await expect(issue({ auth }, { access: { operatorIdentity: () => ({}) } })).rejects.toThrow(
        /only to .*azurecr\.io/,
      );
      expect(mock.requests.length + entra.mock.requests.length).toBe(sent);
    },
  );

  test("ACRAccessToken names a managed identity by its resource ID", async () => {
    const access = { trusted: true, operatorIdentity: () => ({}) };
    await issue({ auth: { managedIdentity: { identityId: "/subscriptions/a" } } }, { access });
    expect(entra.logins.at(-1)).toEqual({ resource: "https://management.azure.com", msi_res_id: "/subscriptions/a" });
  });
}

export function testRegistryInCluster(setUp, { mock }) {
  // The peer would send this login to Microsoft.
  test("ACRAccessToken logs in as a ServiceAccount", extension, async () => {
    const t = await setUp();
    await t.serviceAccount("app", {
      "azure.workload.identity/client-id": t.ns,
      "azure.workload.identity/tenant-id": "home",
    });
    const auth = { workloadIdentity: { serviceAccountRef: { name: "app" } } };
    await t.generator("ACRAccessToken", "registry", { registry: new URL(mock.url).host, auth });
    await t.declare({ dataFrom: [generated("ACRAccessToken", "registry")] });
    await t.holds("app", {
      username: expect.stringMatching(/^[0-]{36}$/),
      password: jwtOf({ is: "refresh", exp: EXPIRY }),
    });
    const login = entra.logins.find(({ client_id: client }) => client === t.ns);
    expect(jwtPart(login.client_assertion).sub).toBe(`system:serviceaccount:${t.ns}:app`);
  });
}
