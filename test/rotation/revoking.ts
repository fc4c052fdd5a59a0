import { expect, test } from "vitest";
import { openApiDocument, startMock } from "../external/mock.ts";
import { entry, generated } from "../external/world.ts";
import { reflector } from "../mirror/mirroring.ts";
import { fromKey } from "../restart/workloads.ts";
import { base64Of, eventually, metric, rsaKeyPair, secretWith } from "../support/index.ts";
import { database, mirroredTo, nextSecond, RENEWING, REVOKING, S } from "./database.ts";

export function revoking(world) {
  test("without the annotation nothing is revoked or recorded", async () => {
    const t = await database(world);
    const first = await t.declare({});
    const second = await t.rotate();
    await t.remove("ExternalSecret", "db");
    await t.gone("Secret", "db");
    await t.settled();
    await t.has(first, second);
    expect(await t.ledger()).toBeUndefined();
  });

  test("each of several credentials is revoked when the last Pod that may have it is gone", async () => {
    const t = await database(world);
    const first = await t.declare();
    await t.pod("oldest", { finalizers: ["example.com/terminating"] });
    const second = await t.rotate();
    await nextSecond();
    await t.pod("older");
    const third = await t.rotate();
    await nextSecond();
    await t.pod("new");
    await t.endPod("oldest");
    await t.waitsFor(/because of Pod older, Pod oldest\./);
    await t.has(first, second, third);
    expect((await t.annotations())[`${S}unrevoked`].split(",")).toHaveLength(2);

    await t.patch("v1/Pod", "oldest", { metadata: { finalizers: null } });
    await t.has(second, third);
    await t.patch("v1/Pod", "older/status", { status: { phase: "Succeeded" } });
    await t.has(third);
    await t.event("db", "Revoked");
    await eventually(async () => expect(await t.annotations()).not.toHaveProperty([`${S}unrevoked`]));
  });

  test("the grace is counted from when the last Pod has gone", async () => {
    const t = await database(world);
    const first = await t.declare({ [`${S}revoke`]: "when-unused" });
    await t.pod("old");
    const second = await t.rotate();
    await t.waitsFor(/Pod old/);
    const ended = Date.now();
    await t.endPod("old");
    await eventually(async () => expect((await t.ledger()).credentials[0].unusedSince).toBeGreaterThanOrEqual(ended));
    expect((await t.ledger()).settings.graceMs).toBe(300_000);
    await t.has(first, second);
    await t.annotate({ [`${S}revoke-grace`]: "3s" });
    await t.has(second);
    const revocation = new RegExp(`^.*"${t.ns}/db".*revoked credential.*$`, "m");
    const [line] = await eventually(() => revocation.exec(world.operator.logs()) ?? false);
    expect(Date.parse(JSON.parse(line).time) - ended).toBeGreaterThanOrEqual(3000);
  });

  test("a Pod that got the old value from a mirror that lagged holds it up, though it is newer than the change", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...mirroredTo(other), [`${S}revoke-grace`]: "1h" });
    await secretWith(t.cluster, other, "db", first);
    const pause = (value) =>
      t.cluster.patch("Secret", other, "db", { metadata: { annotations: { [`${S}paused`]: value } } });
    await pause("true");
    const second = await t.rotate();
    await nextSecond();
    await t.pod("late", { namespace: other });
    await pause(null);
    await secretWith(t.cluster, other, "db", second);
    await t.annotate({ [`${S}revoke-grace`]: "0s" });
    await t.waitsFor(new RegExp(`because of a Pod in namespace ${other}\\.`));
    await t.has(first, second);
    await t.endPod("late", other);
    await t.has(second);
  });

  test("neither a false mirror, a pull Secret nor a key that did not change holds it up", async () => {
    const t = await database(world);
    const stranger = await t.cluster.namespace();
    const metadata = { namespace: stranger, name: "db", annotations: reflector({ reflects: `${t.ns}/db` }) };
    await t.cluster.apply({
      apiVersion: "v1",
      kind: "Secret",
      metadata,
      data: base64Of({ port: "5432", password: "?" }),
    });
    await t.declare(REVOKING, { target: { template: { mergePolicy: "Merge", data: { port: "5432" } } } });
    await t.pod("stranger", { namespace: stranger });
    await t.pod("port", { container: fromKey("port"), spec: { imagePullSecrets: [{ name: "db" }] } });
    await t.has(await t.rotate());
    await t.endPod("port");
    await t.remove("ExternalSecret", "db");
    await t.has();
  });

  test("a Pod that got it from a mirror of only some keys holds it up", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    const annotations = { ...REVOKING, ...mirroredTo(other), [`${S}mirror-keys`]: "password" };
    const first = await t.declare(annotations);
    await eventually(async () =>
      expect((await t.ledger()).credentials[0].mirrors).toMatchObject([{ keys: ["password"] }]),
    );
    await t.pod("app", { namespace: other });
    const second = await t.rotate();
    await t.waitsFor(new RegExp(`a Pod in namespace ${other}`));
    await t.has(first, second);
    await t.endPod("app", other);
    await t.has(second);
  });

  test("the last credential outlives its ExternalSecret, generator and mirror for as long as a Pod has it", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...mirroredTo(other) });
    await eventually(async () => expect((await t.ledger()).credentials[0].mirrors).toHaveLength(1));
    await t.pod("app", { namespace: other });
    for (const [kind, name] of [
      ["ExternalSecret", "db"],
      ["VaultDynamicSecret", "db"],
      ["Secret", "approle"],
    ])
      await t.remove(kind, name);
    await eventually(async () => expect(await t.cluster.get("Secret", other, "db")).toBeUndefined());
    await t.waitsFor(new RegExp(other));
    await t.has(first);
    await t.endPod("app", other);
    await t.has();
    await eventually(async () => expect(await t.ledger()).toBeUndefined());
  });

  test("the credential in a Secret is not revoked, even with its record and its ExternalSecret gone", async () => {
    const t = await database(world);
    const first = await t.declare(REVOKING, { target: { creationPolicy: "Orphan" } });
    await t.patch("Secret", "db", { metadata: { annotations: { [`${S}record`]: null } } });
    await eventually(async () => expect(await t.annotations()).toHaveProperty([`${S}record`]));
    await t.remove("ExternalSecret", "db");
    await t.patch("Secret", "db", { metadata: { annotations: { [`${S}record`]: null } } });
    await t.settled();
    expect(await t.data("db")).toEqual(first);
    expect((await t.ledger()).credentials).toMatchObject([
      { target: expect.not.objectContaining({ movedAt: expect.anything() }) },
    ]);
    await t.has(first);
    await t.remove("Secret", "db");
    await t.has();
  });

  test("a credential is revoked where it came from, after its generator was pointed elsewhere", async () => {
    const t = await database(world);
    const first = await t.declare();
    await t.generator("VaultDynamicSecret", "db", {
      provider: t.vaultProvider().vault,
      path: "auth/token/lookup-self",
    });
    await t.force("db");
    await t.replaced(first);
    await t.has();
    await t.event("db", "NotRevocable", /VaultDynamicSecret\/db gives no lease/);
  });

  test("if the Pods cannot be listed it waits, and names the rights that are missing", async () => {
    const t = await database(world);
    world.hiddenPods.add(t.ns);
    const first = await t.declare();
    await t.event("db", "RevocationFailed", /may not list the Pods .* rights of the restart feature/);
    const second = await t.rotate();
    await eventually(async () => expect((await t.ledger()).credentials[0].target.movedAt).toBeDefined());
    await t.has(first, second);
    world.hiddenPods.delete(t.ns);
    await t.has(second);
  });

  test("a fixed token needs the right to revoke, is told so, and is never revoked itself", async () => {
    const t = await database(world, { fixedToken: true });
    const first = await t.declare();
    const second = await t.rotate();
    const path = `sys/leases/revoke/database/creds/${t.ns}/*`;
    await t.event("db", "RevocationFailed", `"update" capability on ${path.slice(0, -1)}`);
    expect(await metric(world.operator, "sealwright_revocations_total", "error")).toBeGreaterThan(0);
    await t.has(first, second);
    await t.policy({ ...t.rights, [path]: ["update"] }, `${t.ns}-limited`);
    await t.has(second);
    await t.has(await t.rotate());
  });

  test("a revocation that the database refuses is reported and retried", async () => {
    const t = await database(world, { rights: { "sys/leases/revoke/database/*": ["update"] } });
    const first = await t.declare();
    await world.postgres.query(`create schema "${t.ns}" authorization "${first.username}"`);
    const second = await t.rotate();
    await t.event("db", "RevocationFailed", /unexpected answer/);
    await t.has(first, second);
    await world.postgres.query(`drop schema "${t.ns}"`);
    await t.has(second);
  });

  test.for([REVOKING, RENEWING])(
    "a credential whose answer was refused is revoked at once: %o",
    async (annotations) => {
      const t = await database(world, { generator: { resultType: "Auth" } });
      await t.apply(annotations);
      await t.failing("db", /has no Auth/);
      await t.remove("ExternalSecret", "db");
      await t.has();
      expect((await t.audit(`database/creds/${t.ns}`)).length).toBeGreaterThan(0);
    },
  );

  test("a credential that waits for a template to be mended is not revoked meanwhile", async () => {
    const t = await database(world);
    await t.apply(REVOKING, { target: { template: { data: { username: "{{ .missing }}" } } } });
    await t.failing("db", /missing/);
    await t.settled();
    const users = await t.users();
    const mended = await t.declare();
    expect(users).toEqual([mended.username]);
    await t.has(mended);
  });

  test.for(["create", "create-orphan"])("a Vault token from auth/token/%s is revoked", async (how) => {
    const path = `auth/token/${how}`;
    const generator = { path, method: "POST", resultType: "Auth", parameters: { ttl: "1h" } };
    const t = await database(world, { generator, rights: { [path]: ["update"] } });
    const works = ({ client_token: token }) =>
      t.vault.request("POST", "auth/token/lookup", { token }).then(Boolean, () => false);
    const first = await t.declare();
    expect(await works(first)).toBe(true);
    const second = await t.rotate();
    await eventually(async () => !(await works(first)));
    expect(await works(second)).toBe(true);
  });

  test("a GitHub token is revoked with itself, after a failure too", async ({ onTestFinished }) => {
    const whole = await openApiDocument("@octokit/openapi@24.0.0", "generated/api.github.com.json");
    const routes = ["/app/installations/{installation_id}/access_tokens", "/installation/token"];
    const paths = Object.fromEntries(routes.map((route) => [route, whole.paths[route]]));
    const live = new Set();
    let [issued, isDown] = [0, true];
    const github = await startMock(
      ({ path, headers }) => {
        if (path === "/installation/token")
          return isDown
            ? { status: 503, json: {} }
            : { status: live.delete(headers.authorization.split(" ")[1]) ? 204 : 401 };
        live.add(`ghs_${++issued}`);
        return {
          status: 201,
          json: { token: `ghs_${issued}`, expires_at: new Date(Date.now() + 3600_000).toISOString() },
        };
      },
      { document: { ...whole, "x-webhooks": undefined, paths } },
    );
    onTestFinished(() => github.stop());
    const t = await database(world);
    const { privateKey } = rsaKeyPair();
    await t.secret("app", { pem: privateKey.export({ type: "pkcs1", format: "pem" }) });
    const auth = { privateKey: { secretRef: { name: "app", key: "pem" } } };
    await t.generator("GithubAccessToken", "it", { url: github.url, appID: "7", installID: "1", auth });
    await t.declare(REVOKING, { dataFrom: [generated("GithubAccessToken", "it")] });
    const { token } = await t.rotate();
    await t.event("db", "RevocationFailed", /GitHub answered .* 503/);
    isDown = false;
    await eventually(() => expect([...live]).toEqual([token]));
    await t.remove("ExternalSecret", "db");
    await eventually(async () => expect([live.size, await t.ledger()]).toEqual([0, undefined]));
    expect(github.violations).toEqual([]);
  });

  test.for([
    ["revoke", "always", /revoke must be when-unused or never/],
    ["revoke-grace", "5", /revoke-grace must be a duration/],
    ["renew", "yes", /renew must be "true" or "false"/],
  ])("%s: %s is refused", async ([name, value, message]) => {
    const t = await database(world);
    await t.apply({ ...REVOKING, [S + name]: value });
    await t.failing("db", message);
    await t.has();
  });

  test("the ledger is key material, and no token of it reaches the tenant or the log", async () => {
    const t = await database(world);
    await t.put("app", { host: "db" });
    await t.declare(REVOKING, { data: [entry("host", t.key())] });
    const [{ lease }] = (await t.ledger()).credentials;
    const seen = [await t.get("Secret", "db"), await t.get("ExternalSecret", "db"), await t.cluster.events(t.ns)];
    for (const secret of [lease.handle.token, lease.handle.leaseId])
      expect(JSON.stringify(seen) + world.operator.logs()).not.toContain(secret);
    const ledgers = await t.cluster.list("Secret", "kube-system", { labelSelector: `${S}key-material=leases` });
    expect(ledgers.map(({ metadata }) => metadata.annotations[`${S}leases-of`])).toContain(`${t.ns}/db`);
  });
}
