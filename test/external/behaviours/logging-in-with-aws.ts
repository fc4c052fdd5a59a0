import { expect, test } from "vitest";
import { extension, onPeer } from "../../support/index.ts";
import { AWS_SECRET, checkAwsSignature } from "../services/google.ts";
import { entry, generated, serve, type World } from "../world.ts";

const USER = "arn:aws:iam::123456789012:user/moto";
const role = (account) => `arn:aws:iam::${account}:role/app`;
const secretRef = {
  accessKeyIDSecretRef: { name: "aws", key: "id" },
  secretAccessKeySecretRef: { name: "aws", key: "key" },
  // The peer crashes without one.
  ...(onPeer && { sessionTokenSecretRef: { name: "aws", key: "session" } }),
};

export function loggingInWithAws(world: World) {
  /** A tenant with a value in Vault, and Vault's AWS method mounted at the namespace's name. */
  async function setUp(client = {}) {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    await t.secret("aws", { id: "tenant", key: AWS_SECRET, session: "session" });
    await t.vault.request("POST", `sys/auth/${t.ns}`, { type: "aws" });
    const { url } = world.moto;
    const endpoints = { endpoint: url, iam_endpoint: url, sts_endpoint: url, sts_region: "us-east-1" };
    await t.vault.request("POST", `auth/${t.ns}/config/client`, { ...endpoints, ...client });
    const policies = [await t.policy({ [`secret/data/${t.ns}/*`]: ["read"] })];
    return {
      t,
      /** With an exact ARN that is not resolved, Vault makes no AWS client of its own. */
      async bind(vaultRole, arn) {
        const binding = { auth_type: "iam", bound_iam_principal_arn: [arn], resolve_aws_unique_ids: false, policies };
        await t.vault.request("POST", `auth/${t.ns}/role/${vaultRole}`, binding);
        return { path: t.ns, vaultRole };
      },
      async reads(name, secretStoreRef = { name }) {
        await t.externalSecret(name, { secretStoreRef, data: [entry("password", t.key())] });
        await t.holds(name, { password: "one" });
      },
    };
  }

  test("Vault's iam method takes the operator's Pod Identity, keys, a web identity and an assumed role", async () => {
    const { t, bind, reads } = await setUp();
    const provider = t.vaultProvider({ auth: { iam: await bind("own", USER) } });
    await reads("own", await t.clusterStore({ provider }));
    await t.serviceAccount("app", { "eks.amazonaws.com/role-arn": role("111111111111") });
    for (const [name, arn, credentials] of [
      ["keys", USER, { secretRef }],
      ["web", role("111111111111"), { jwt: { serviceAccountRef: { name: "app" } }, secretRef }],
      ["assumed", role("222222222222"), { secretRef, role: role("222222222222"), externalID: "shop" }],
    ]) {
      await t.vaultStore(name, { auth: { iam: { ...(await bind(name, arn)), ...credentials } } });
      await reads(name);
    }
  });

  test("the request that Vault forwards has a valid signature, over the server's ID too", async (context) => {
    const forwarded = [];
    const sts = await serve(context, async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      forwarded.push({ headers: request.headers, body });
      const { authorization, "content-type": type } = request.headers;
      const reply = await fetch(world.moto.url, {
        method: "POST",
        body,
        headers: { authorization, "content-type": type },
      });
      response.writeHead(reply.status, { "content-type": "text/xml" }).end(await reply.text());
    });
    const { t, bind } = await setUp({ sts_endpoint: sts, iam_server_id_header_value: "vault.shop" });
    const iam = { ...(await bind("app", USER)), secretRef, region: "eu-north-1", vaultAwsIamServerID: "vault.shop" };
    const provider = t.vaultProvider({ auth: { iam } }).vault;
    await t.generator("VaultDynamicSecret", "app", { provider, path: `secret/data/${t.key()}` });
    await t.externalSecret("app", { dataFrom: [generated("VaultDynamicSecret", "app")] });
    await t.holds("app", expect.objectContaining({ data: '{"password":"one"}' }));
    expect(checkAwsSignature(sts, forwarded[0].headers, forwarded[0].body)).toEqual({
      id: "tenant",
      region: "eu-north-1",
      signed: expect.arrayContaining(["host", "x-vault-aws-iam-server-id"]),
    });
  });

  test("one iam login is not lent to another identity, and a refusal names its cause", extension, async () => {
    const { t, bind, reads } = await setUp({ iam_server_id_header_value: "vault.shop" });
    const iam = { ...(await bind("app", role("111111111111"))), vaultAwsIamServerID: "vault.shop" };
    const bound = { ...iam, secretRef, role: role("111111111111") };
    for (const name of ["first", "second"]) {
      await t.vaultStore(name, { auth: { iam: bound } });
      await reads(name);
    }
    expect(await t.audit(`auth/${t.ns}/login`)).toHaveLength(1);
    for (const [name, changed, message] of [
      ["stranger", { ...iam, secretRef }, /not bound to this AWS identity/],
      ["elsewhere", { ...bound, vaultAwsIamServerID: "other" }, /vaultAwsIamServerID is not/],
      ["ambient", iam, /operator's own identity/],
    ]) {
      await t.vaultStore(name, { auth: { iam: changed } });
      await t.failing(name, message, "SecretStore");
    }
  });
}
