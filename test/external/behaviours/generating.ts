import { expect, test } from "vitest";
import { differs, eventually } from "../../support/index.ts";
import { EMAIL, SCOPE, startGoogle } from "../services/google.ts";
import { entry, generated, type World } from "../world.ts";

/** The VaultDynamicSecret "token", whose tokens come from a role of this tenant's, so that they can be counted. */
export async function tokenGenerator(t) {
  await t.vault.request("POST", `auth/token/roles/${t.ns}`, { allowed_policies: ["default"] });
  await t.generator("VaultDynamicSecret", "token", {
    provider: t.vaultProvider().vault,
    path: `auth/token/create/${t.ns}`,
    method: "POST",
    resultType: "Auth",
  });
}

export const tokensIssued = async (t) => (await t.audit(`auth/token/create/${t.ns}`)).length;

export function generating(world: World) {
  async function setUp(spec = {}) {
    const t = await world.tenant();
    await t.generator("Password", "pw");
    const declare = (more = {}) =>
      t.externalSecret("app", { dataFrom: [generated("Password", "pw")], ...spec, ...more });
    await declare();
    await t.ready("app");
    return { t, declare, first: await t.data("app") };
  }

  test("Password, UUID, SSHKey and ClusterGenerator fill a Secret, once the generators exist", async () => {
    const t = await world.tenant();
    const rewrite = [{ regexp: { source: "password", target: "pin" } }];
    await t.externalSecret("app", {
      dataFrom: [
        generated("Password", "pw"),
        generated("UUID", "id"),
        generated("SSHKey", "ssh"),
        generated("ClusterGenerator", t.ns, { rewrite }),
      ],
    });
    await t.failing("app", /Password "pw": it does not exist/);
    await t.generator("UUID", "id");
    await t.generator("SSHKey", "ssh", { keyType: "ed25519", comment: "ci" });
    await t.generator("ClusterGenerator", t.ns, {
      kind: "Password",
      generator: { passwordSpec: { length: 6, digits: 6, symbols: 0 } },
    });
    await t.generator("Password", "pw", { length: 30, symbols: 0 });
    await t.holds("app", {
      password: expect.stringMatching(/^[A-Za-z0-9]{30}$/),
      uuid: expect.stringMatching(/^[0-9a-f-]{36}$/),
      privateKey: expect.stringContaining("OPENSSH PRIVATE KEY"),
      publicKey: expect.stringMatching(/^ssh-ed25519 \S+ ci\n$/),
      pin: expect.stringMatching(/^\d{6}$/),
    });
  });

  test(
    "a generated value outlives added keys and edits of the Secret, and changes when asked",
    differs("keeps-generated"),
    async () => {
      const { t, declare, first } = await setUp({ refreshPolicy: "OnChange" });
      await t.patch("Secret", "app", { stringData: { foreign: "x", password: "edited" } });
      await t.holds("app", first);
      await t.put("app", { user: "shop" });
      await t.generator("Password", "pw", { secretKeys: ["password", "second"] });
      await declare({ data: [entry("user", t.key())] });
      await t.holds("app", { ...first, user: "shop", second: expect.any(String) });

      const template = (data) => ({ target: { template: { data } } });
      await declare(template({ url: "pg://{{ .password }}" }));
      await t.holds("app", { url: `pg://${first.password}` });
      await declare(template({ url: "mysql://{{ .password }}", raw: "{{ .password }}" }));
      await t.holds("app", { url: `mysql://${first.password}`, raw: first.password });
      expect(JSON.stringify((await t.get("Secret", "app")).metadata)).not.toContain(btoa(first.password));
      await t.refresh("app");
      expect((await t.data("app")).raw).not.toBe(first.password);
    },
  );

  test("Periodic makes a new value at each interval", async () => {
    const { t, first } = await setUp({ refreshInterval: "1s" });
    await eventually(async () => expect(await t.data("app")).not.toEqual(first));
    await t.remove("ExternalSecret", "app");
  });

  test(
    "a CreatedOnce ExternalSecret that is made again keeps the value that its Secret holds",
    differs("keeps-generated"),
    async () => {
      const { t, declare, first } = await setUp({ refreshPolicy: "CreatedOnce", target: { creationPolicy: "Orphan" } });
      for (const annotations of [{}, { "sealwright.dev/record": null }]) {
        await t.remove("ExternalSecret", "app");
        await t.patch("Secret", "app", { metadata: { annotations } });
        await declare();
        await t.ready("app");
        expect(await t.data("app")).toEqual(first);
      }
    },
  );

  test("a generator's reference resolves in its own namespace, whichever it names", async () => {
    const t = await world.tenant();
    const { vault: provider } = t.vaultProvider({
      auth: { tokenSecretRef: { namespace: "other", name: "root", key: "token" } },
    });
    await t.put("app", { a: "1" });
    await t.generator("VaultDynamicSecret", "read", { provider, path: `secret/data/${t.key()}` });
    await t.externalSecret("app", { dataFrom: [generated("VaultDynamicSecret", "read")] });
    await t.holds("app", expect.objectContaining({ data: '{"a":"1"}' }));
  });

  test("a new ExternalSecret does not take an orphaned Secret's keys for its credential", async () => {
    const t = await world.tenant();
    await tokenGenerator(t);
    await t.put("app", { password: "static" });
    const target = { name: "app", creationPolicy: "Orphan" };
    await t.externalSecret("static", { target, data: [entry("password", t.key())] });
    await t.ready("static");
    await t.remove("ExternalSecret", "static");
    await t.externalSecret("app", { dataFrom: [generated("VaultDynamicSecret", "token")] });
    await t.ready("app");
    const { password, client_token: token } = await t.data("app");
    expect([password, typeof token, await tokensIssued(t)]).toEqual([undefined, "string", 1]);
  });

  test(
    "a VaultDynamicSecret is replaced before its lease ends, whatever the interval and the windows",
    differs("credential-end"),
    async () => {
      const t = await world.tenant();
      const parameters = { ttl: "18s", policies: ["default"] };
      await t.generator("VaultDynamicSecret", "token", {
        provider: t.vaultProvider().vault,
        path: "/auth/token/create",
        method: "POST",
        resultType: "Auth",
        parameters,
      });
      const syncWindows = { kind: "deny", windows: [{ schedule: "0 * * * *", duration: "2h" }] };
      await t.externalSecret("app", { syncWindows, dataFrom: [generated("VaultDynamicSecret", "token")] });
      await t.ready("app");
      await t.settled();
      const { client_token: token, lease_duration: lease } = await t.data("app");
      const lookUp = async (value) => (await t.vault.request("POST", "auth/token/lookup", { token: value })).data;
      const ends = Date.parse((await lookUp(token)).expire_time);
      const next = await eventually(async () => {
        const { client_token: value } = await t.data("app");
        return value !== token && lookUp(value);
      });
      expect([lease, Date.parse(next.issue_time) < ends]).toEqual(["18", true]);
      expect(Date.parse(next.issue_time), "not before half of the lease").toBeGreaterThan(ends - 9000);
      await t.remove("ExternalSecret", "app");
    },
  );

  test(
    "a sync that fails after its credential was issued uses that credential when it succeeds",
    differs("keeps-generated"),
    async () => {
      const t = await world.tenant();
      await tokenGenerator(t);
      const declare = (url) =>
        t.externalSecret("app", {
          dataFrom: [generated("VaultDynamicSecret", "token")],
          target: { template: { data: { url } } },
        });
      for (const typo of ["first", "second"]) {
        await declare(`{{ .${typo} }}`);
        await t.failing("app", new RegExp(typo));
      }
      await declare("{{ .client_token }}");
      await t.ready("app");
      expect(await tokensIssued(t)).toBe(1);
    },
  );

  test("a VaultDynamicSecret reads any path, and an empty answer fails unless it is allowed", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    await t.put("app", { password: "two" });
    const provider = t.vaultProvider().vault;
    await t.generator("VaultDynamicSecret", "get", {
      provider,
      path: `secret/data/${t.key()}`,
      getParameters: { version: ["1"] },
    });
    await t.generator("VaultDynamicSecret", "none", { provider, path: `secret/data/${t.key("none")}` });
    await t.externalSecret("app", {
      dataFrom: [generated("VaultDynamicSecret", "get"), generated("VaultDynamicSecret", "none")],
    });
    await t.failing("app", /has no Data/);
    await t.patch("VaultDynamicSecret", "none", { spec: { allowEmptyResponse: true } });
    await t.holds("app", { data: '{"password":"one"}', metadata: expect.any(String) });
  });

  test("GCRAccessToken gives a key's access token, and when it ends", async ({ onTestFinished }) => {
    const [t, { mock, key, logins }] = [await world.tenant(), await startGoogle()];
    onTestFinished(mock.stop);
    await t.secret("google", { key: JSON.stringify(key) });
    const auth = { secretRef: { secretAccessKeySecretRef: { name: "google", key: "key" } } };
    await t.generator("GCRAccessToken", "gcr", { projectID: "shop", auth });
    await t.externalSecret("app", { dataFrom: [generated("GCRAccessToken", "gcr")] });
    await t.holds("app", { username: "oauth2accesstoken", password: expect.any(String), expiry: expect.any(String) });
    const { password, expiry } = await t.data("app");
    expect(logins.get(password)).toMatchObject({ iss: EMAIL, scope: SCOPE });
    expect(expiry - Date.now() / 1000).toBeCloseTo(3600, -3);
  });
}
