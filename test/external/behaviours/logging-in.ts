import { createPublicKey } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanEnvironment, Daemon } from "../../../src/sandbox/daemon.ts";
import { findProgram } from "../../../src/sandbox/programs.ts";
import { differs, eventually, extension, freePort, onPeer, output, run } from "../../support/index.ts";
import { selfSigned } from "../certificates.ts";
import { base64, entry, generated, serve, TRUSTED_NAMESPACE, type World } from "../world.ts";

/** As much of an LDAP directory as Vault needs for a login without groups. */
async function startDirectory(context, password) {
  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.on("data", (request) => {
      const at = request[1] & 0x80 ? 2 + (request[1] & 0x7f) : 2;
      const [id, operation] = [request[at + 2], request[at + 3]];
      const code = operation === 0x60 && !request.includes(password) ? 49 : 0;
      // A search finds one entry, with no attributes.
      if (operation === 0x63)
        socket.write(Buffer.of(0x30, 13, 2, 1, id, 0x64, 8, 4, 4, ...Buffer.from("cn=x"), 0x30, 0));
      if (operation !== 0x42)
        socket.write(Buffer.of(0x30, 12, 2, 1, id, operation === 0x60 ? 0x61 : 0x65, 7, 10, 1, code, 4, 0, 4, 0));
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.onTestFinished(() => void server.close());
  return `ldap://127.0.0.1:${server.address().port}`;
}

export function loggingIn(world: World) {
  /** A tenant with a value in Vault, and an auth method of this type mounted at the namespace's name. */
  async function setUp(type, options?) {
    const t = await world.tenant(options);
    await t.put("app", { password: "one" });
    await t.vault.request("POST", `sys/auth/${t.ns}`, { type });
    const policies = [await t.policy({ [`secret/data/${t.ns}/*`]: ["read"] })];
    return {
      t,
      policies,
      configure: (path, body) => t.vault.request("POST", `auth/${t.ns}/${path}`, body),
      logins: async () => (await t.audit(`auth/${t.ns}/login`)).length,
      async reads(name, auth) {
        await t.vaultStore(name, { auth });
        await t.externalSecret(name, { secretStoreRef: { name }, data: [entry("password", t.key())] });
        await t.ready(name);
        expect(await t.data(name)).toEqual({ password: "one" });
      },
    };
  }

  async function appRole(settings = {}) {
    const made = await setUp("approle");
    await made.configure("role/app", { token_policies: made.policies, ...settings });
    await made.configure("role/app/role-id", { role_id: made.t.ns });
    await made.t.secret("approle", {
      role: made.t.ns,
      id: (await made.configure("role/app/secret-id", {})).data.secret_id,
    });
    return {
      ...made,
      auth: { appRole: { path: made.t.ns, roleId: made.t.ns, secretRef: { name: "approle", key: "id" } } },
    };
  }

  test("a token with a limited number of uses that holds a lease is used for nothing else", async () => {
    const { t, auth, reads } = await appRole({ token_num_uses: 5 });
    const path = `${t.ns}/issue/app`;
    await t.vault.request("POST", `sys/mounts/${t.ns}`, { type: "pki" });
    await t.vault.request("POST", `${t.ns}/root/generate/internal`, { common_name: "ca", key_type: "ec", ttl: "9h" });
    const role = { allow_any_name: true, generate_lease: true, key_type: "ec", ttl: "1h" };
    await t.vault.request("POST", `${t.ns}/roles/app`, role);
    await t.policy({ [`secret/data/${t.ns}/*`]: ["read"], [path]: ["update"] });
    const { vault: provider } = t.vaultProvider({ auth });
    const parameters = { common_name: "app" };
    await t.generator("VaultDynamicSecret", "cert", { provider, path, method: "POST", parameters });
    await t.externalSecret("cert", { dataFrom: [generated("VaultDynamicSecret", "cert")] });
    await t.ready("cert");
    await reads("app", auth);
    for (let use = 0; use < 6; use++) await t.refresh("app");
    const leases = await t.vault.request("GET", `sys/leases/lookup/${path}?list=true`);
    expect(leases.data.keys).toHaveLength(1);
  });

  test("100 ExternalSecrets, and two stores with one identity, share one login", differs("shared-login"), async () => {
    const { t, auth, reads, logins } = await appRole();
    await t.vaultStore("first", { auth });
    const spec = { secretStoreRef: { name: "first" }, data: [entry("password", t.key())] };
    await Promise.all(Array.from({ length: 100 }, (_, index) => t.externalSecret(`app-${index}`, spec)));
    await eventually(async () =>
      expect(
        await t.cluster.list("Secret", t.ns, { labelSelector: "reconcile.external-secrets.io/managed" }),
      ).toHaveLength(100),
    );
    await reads("second", {
      appRole: { ...auth.appRole, roleId: undefined, roleRef: { name: "approle", key: "role" } },
    });
    expect(await logins()).toBe(1);
  });

  test("a token is renewed before it expires, and replaced once it is revoked", differs("shared-login"), async () => {
    const { t, auth, reads, logins } = await appRole({ token_ttl: "18s" });
    await reads("app", auth);
    const mine = async () =>
      (await t.audit("auth/token/renew-self")).filter((line) => line.auth.policies?.includes(t.ns));
    await eventually(async () => expect(await mine()).not.toEqual([]));
    await t.refresh("app");
    expect(await logins()).toBe(1);
    await t.vault.request("POST", `sys/leases/revoke-prefix/auth/${t.ns}`, { sync: true });
    await t.refresh("app");
    expect(await logins()).toBe(2);
  });

  test(
    "userpass: a wrong password is named, and a corrected one is taken up",
    differs("trims-credentials"),
    async () => {
      const { t, policies, configure } = await setUp("userpass");
      await configure("users/shop", { password: "right", token_policies: policies });
      await t.secret("login", { password: "wrong" });
      await t.vaultStore("app", {
        auth: { userPass: { path: t.ns, username: "shop", secretRef: { name: "login", key: "password" } } },
      });
      await t.externalSecret("app", { secretStoreRef: { name: "app" }, data: [entry("password", t.key())] });
      await t.failing("app", /refused the login.*user name or password is wrong/);
      await t.secret("login", { password: "right\n" });
      await t.holds("app", { password: "one" });
      await t.ready("app", "SecretStore");
    },
  );

  test("LDAP", async (context) => {
    const { t, policies, configure, reads } = await setUp("ldap");
    const url = await startDirectory(context, "directory-password");
    await configure("config", {
      url,
      userdn: "dc=example",
      groupfilter: "",
      username_as_alias: true,
      token_policies: policies,
    });
    await t.secret("login", { password: "directory-password" });
    await reads("app", { ldap: { path: t.ns, username: "shop", secretRef: { name: "login", key: "password" } } });
  });

  async function tokenOf(t, name, audiences = []) {
    const path = `/api/v1/namespaces/${t.ns}/serviceaccounts/${name}/token`;
    return (await t.cluster.request("POST", path, { spec: { audiences } })).body.status.token;
  }

  test("Kubernetes auth, with a token that the API server issues and reviews", async () => {
    const { t, policies, configure, reads } = await setUp("kubernetes");
    const { server, ca, token } = t.cluster;
    await t.serviceAccount("app");
    await configure("config", {
      kubernetes_host: server,
      kubernetes_ca_cert: ca,
      token_reviewer_jwt: token,
      disable_local_ca_jwt: true,
    });
    await configure("role/app", {
      bound_service_account_names: ["app"],
      bound_service_account_namespaces: [t.ns],
      audience: "vault",
      token_policies: policies,
    });
    await reads("minted", {
      kubernetes: { mountPath: t.ns, role: "app", serviceAccountRef: { name: "app", audiences: ["vault"] } },
    });
    await t.secret("saved", { token: await tokenOf(t, "app", ["vault"]) });
    await reads("stored", { kubernetes: { mountPath: t.ns, role: "app", secretRef: { name: "saved" } } });
    await t.vaultStore("nobody", {
      auth: { kubernetes: { mountPath: t.ns, role: "app", serviceAccountRef: { name: "nobody" } } },
    });
    await t.failing("nobody", /ServiceAccount ".*\/nobody" does not exist/, "SecretStore");
  });

  test("JWT auth, with a token that the API server signs", async () => {
    const { t, policies, configure, reads } = await setUp("jwt");
    await t.serviceAccount("app");
    const [key] = JSON.parse(await t.cluster.kubectl(["get", "--raw", "/openid/v1/jwks"])).keys;
    await configure("config", {
      jwt_validation_pubkeys: [createPublicKey({ key, format: "jwk" }).export({ type: "spki", format: "pem" })],
    });
    const bound = { bound_audiences: ["vault"], bound_subject: `system:serviceaccount:${t.ns}:app` };
    await configure("role/app", { role_type: "jwt", user_claim: "sub", ...bound, token_policies: policies });
    await reads("minted", {
      jwt: { path: t.ns, role: "app", kubernetesServiceAccountToken: { serviceAccountRef: { name: "app" } } },
    });
    await t.secret("saved", { jwt: await tokenOf(t, "app", ["vault"]) });
    await reads("stored", { jwt: { path: t.ns, role: "app", secretRef: { name: "saved", key: "jwt" } } });
  });

  test(
    "the operator's token goes only to a ClusterSecretStore or a listed namespace's store",
    extension,
    async (context) => {
      const [tenant, trusted] = await Promise.all([world.tenant(), world.tenant({ name: TRUSTED_NAMESPACE })]);
      const logins = [];
      const server = await serve(context, (request, response) => {
        if (request.url.endsWith("/login")) request.on("data", (body) => logins.push(JSON.parse(body)));
        request.on("end", () => response.end('{"auth":{"client_token":"t"}}')).resume();
      });
      const as = (role) => tenant.vaultProvider({ server, auth: { kubernetes: { role } } });
      await tenant.store("own", as("tenant"));
      await trusted.store("own", as("trusted"));
      await tenant.clusterStore({ provider: as("cluster") });
      await tenant.failing("own", /operator's own identity serves only/, "SecretStore");
      await trusted.ready("own", "SecretStore");
      await tenant.ready(tenant.ns, "ClusterSecretStore");
      expect(logins.map(({ role }) => role).sort()).toEqual(["cluster", "trusted"]);
      expect(logins.every(({ jwt }) => jwt.length > 10)).toBe(true);
    },
  );

  test("namespaces and headers are sent, with auth.namespace for the login", async (context) => {
    const t = await world.tenant();
    const seen = new Map();
    const server = await serve(context, ({ url, headers }, response) => {
      seen.set(url, [headers["x-vault-namespace"], headers["x-team"], headers["x-vault-token"]]);
      const token = { type: "service", ttl: 3600, expire_time: "2100-01-01T00:00:00Z" };
      const secret = { data: { password: "one" }, metadata: { version: 1 } };
      response.end(JSON.stringify({ auth: { client_token: "issued" }, data: { ...token, ...secret } }));
    });
    const auth = { namespace: "admin", userPass: { username: "shop", secretRef: { name: "root", key: "token" } } };
    await t.vaultStore("vault", {
      server: `${server}/prefix/`,
      namespace: "admin/shop",
      headers: { "x-team": "shop" },
      auth,
    });
    await t.externalSecret("app", { data: [entry("password", "a b?c", "password")] });
    await t.holds("app", { password: "one" });
    expect(seen.get("/prefix/v1/auth/userpass/login/shop")).toEqual(["admin", "shop", undefined]);
    expect(seen.get("/prefix/v1/secret/data/a%20b%3Fc")).toEqual(["admin/shop", "shop", "issued"]);
  });

  test("over TLS: a private CA, certificate auth, a wrong CA, and a sealed Vault that creates nothing", async (context) => {
    const t = await world.tenant();
    const folder = join(t.cluster.folder, t.ns);
    await mkdir(folder);
    const address = `127.0.0.1:${await freePort()}`;
    const flags = ["-dev-tls", `-dev-tls-cert-dir=${folder}`, "-dev-no-store-token", `-dev-listen-address=${address}`];
    const daemon = new Daemon("vault", await findProgram("vault"), ["server", ...flags], {
      ...cleanEnvironment(folder),
      VAULT_DEV_ROOT_TOKEN_ID: t.vault.token,
    });
    context.onTestFinished(() => daemon.stop("SIGKILL").then(() => undefined));
    const server = `https://${address}`;
    const env = { VAULT_ADDR: server, VAULT_TOKEN: t.vault.token, VAULT_CACERT: join(folder, "vault-ca.pem") };
    const write = (path, body = {}) => output(run("vault", ["write", path, "-"], { env, input: JSON.stringify(body) }));
    const client = await selfSigned("shop");
    await eventually(() => daemon.output.includes("Root Token"));
    await eventually(() => write("secret/data/app", { data: { password: "one" } }));
    await write("sys/auth/cert", { type: "cert" });
    await write("sys/policies/acl/app", { policy: 'path "secret/*" { capabilities = ["read", "create"] }' });
    await write("auth/cert/certs/shop", { certificate: client.cert, token_policies: ["app"] });

    const ca = await readFile(env.VAULT_CACERT, "utf8");
    await t.secret("client", { "tls.crt": client.cert, "tls.key": client.key });
    await t.cluster.create({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "ca", namespace: t.ns },
      data: { ca },
    });
    // The peer has no default keys for this method.
    const [clientCert, secretRef] = ["tls.crt", "tls.key"].map((key) => ({ name: "client", ...(onPeer && { key }) }));
    const auth = { cert: { vaultRole: "shop", clientCert, secretRef } };
    await t.vaultStore("bundle", { server, caBundle: base64(ca) });
    await t.vaultStore("cert", { server, caProvider: { type: "ConfigMap", name: "ca", key: "ca" }, auth });
    await t.vaultStore("wrong", { server, caBundle: base64(client.cert) });
    await t.vaultStore("pair", {
      server,
      caBundle: base64(ca),
      tls: { certSecretRef: { name: "client" }, keySecretRef: { name: "client" } },
    });
    await t.generator("VaultDynamicSecret", "pair", {
      provider: (await t.get("SecretStore", "pair")).spec.provider.vault,
      path: "auth/cert/login",
      method: "POST",
      resultType: "Auth",
    });
    // Vault answers this login only over a connection that shows the client's certificate.
    await t.externalSecret("pair", { dataFrom: [generated("VaultDynamicSecret", "pair")] });
    await t.ready("pair");
    expect((await t.data("pair")).policies).toContain("app");
    for (const name of ["bundle", "cert", "wrong"]) {
      await t.externalSecret(
        name,
        { secretStoreRef: { name }, data: [entry("password", "app")] },
        { annotations: { create: "true" } },
      );
    }
    await t.holds("bundle", { password: "one" });
    await t.holds("cert", { password: "one" });
    await t.failing("wrong", /at secret\/data\/app: .*no trusted CA signed/);

    await write("sys/seal");
    await t.force("cert");
    await t.failing("cert", /at secret\/data\/app: Vault is sealed/);
    expect(await t.data("cert")).toEqual({ password: "one" });
  });
}
