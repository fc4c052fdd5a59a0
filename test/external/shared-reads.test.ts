import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, idle, startCluster, startOperator } from "../support/index.ts";
import { startProxy } from "../support/proxy.ts";
import { API, conditionOf, entry, tenant } from "./world.ts";

const world = {};
beforeAll(async () => {
  world.cluster = await startCluster({ vault: true });
  world.operator = await startOperator(world.cluster, { args: ["--features=external"] });
});
afterAll(() => world.cluster?.stop());

const range = (count) => Array.from({ length: count }, (_, index) => index);
const tenants = (count) => Promise.all(range(count).map(() => tenant(world)));

/** The same ExternalSecret in many namespaces, all made at once. */
const spread = (owner, users, spec) =>
  owner.object(API, "ClusterExternalSecret", owner.ns, {
    externalSecretName: "app",
    namespaces: users.map(({ ns }) => ns),
    externalSecretSpec: { secretStoreRef: { kind: "ClusterSecretStore", name: owner.ns }, ...spec },
  });

/** A Vault whose answers to reads are held back until `release` is called. */
async function slowVault(context) {
  const proxy = await startProxy(world.cluster.vault.url);
  context.onTestFinished(() => proxy.stop());
  const gate = { url: proxy.url, held: 0 };
  const released = new Promise((resolve) => (gate.release = resolve));
  proxy.interfere = ({ url }) => (url.includes("/data/") ? { after: () => (gate.held++, released) } : undefined);
  return gate;
}

test.for([
  ["one key", (t) => ({ data: [entry("password", t.key())] }), { password: "first" }],
  [
    "a search",
    (t) => ({ dataFrom: [{ find: { path: t.ns, name: { regexp: "app" } }, rewrite: [{ merge: {} }] }] }),
    { password: "first" },
  ],
])("a hundred objects that ask for %s share a few reads, at creation and when refreshed", async ([, spec, data]) => {
  const t = await tenant(world);
  await t.put("app", { password: "first" });
  const names = range(100).map((index) => `app-${index}`);
  const reads = async () =>
    (await t.audit(`data/${t.key()}`)).filter(({ request }) => request.operation === "read").length;
  await Promise.all(names.map((name) => t.externalSecret(name, spec(t))));
  for (const name of names) await t.holds(name, data);
  const atCreation = await reads();
  await t.put("app", { password: "second" });
  await Promise.all(names.map((name) => t.force(name)));
  for (const name of names) await t.holds(name, { password: "second" });
  // How few depends on the machine, so the benchmark holds the target.
  expect(atCreation).toBeLessThan(50);
  expect((await reads()) - atCreation).toBeLessThan(50);
});

test("a new object, an edit and a refresh never get a read that began before them", async (context) => {
  const [t, vault] = [await tenant(world), await slowVault(context)];
  const spec = { data: [entry("password", t.key())] };
  await t.put("app", { password: "first" });
  await t.vaultStore("vault", { server: vault.url });
  await t.externalSecret("early", spec);
  await eventually(() => vault.held > 0);
  await t.put("app", { password: "second" });
  await t.externalSecret("late", spec);
  vault.release();
  await t.holds("late", { password: "second" });

  // By now the key is in demand, so its last result is being kept.
  for (const [password, ask] of [
    ["third", () => t.force("early")],
    ["fourth", () => t.externalSecret("early", { ...spec, refreshInterval: "2h" })],
    ["fifth", () => t.remove("Secret", "early")],
  ]) {
    await t.refresh("late");
    await t.put("app", { password });
    await ask();
    await t.holds("early", { password });
  }
});

test("namespaces that log in with credentials of their own share nothing", async () => {
  const [owner, ...users] = await tenants(9);
  await owner.put("app", { password: "first" });
  await owner.clusterStore({
    provider: owner.vaultProvider({ auth: { tokenSecretRef: { name: "own", key: "token" } } }),
  });
  const mayRead = (index) => index % 2 === 0;
  for (const [index, user] of users.entries())
    await user.limitedTo({ [`secret/data/${mayRead(index) ? owner.key() : "other"}`]: ["read"] }, "own");
  await spread(owner, users, { data: [entry("password", owner.key())] });
  for (const [index, user] of users.entries())
    await (mayRead(index) ? user.holds("app", { password: "first" }) : user.failing("app", /403|denied/));
  await idle(world.operator);
  for (const [index, user] of users.entries()) expect((await user.data("app")) !== undefined).toBe(mayRead(index));
});

test("after the store's credentials change, no object gets a read that was put off with the old ones", async () => {
  const t = await tenant(world);
  const spec = { data: [entry("password", t.key())] };
  await t.put("app", { password: "first" });
  await t.secret("own", { token: world.cluster.vault.token });
  await t.vaultStore("vault", { auth: { tokenSecretRef: { name: "own", key: "token" } } });
  for (const index of range(7)) await t.externalSecret(`app-${index}`, spec).then(() => t.ready(`app-${index}`));
  await t.externalSecret("put-off", spec);
  await t.secret("own", { token: "revoked" });
  await eventually(async () => conditionOf(await t.get("SecretStore", "vault")).status === "False");
  await t.externalSecret("late", spec);
  await t.failing("late", /403|denied/);
  expect(await t.data("late")).toBeUndefined();
});

test("each namespace's own limits apply to a key and to a search", async () => {
  const [owner, ...users] = await tenants(5);
  for (const { ns } of users) await owner.put(`${ns}/app`, { [ns]: "1" });
  const [first, ...others] = users;
  await owner.clusterStore({}, { "sealwright.dev/allowed-paths": `${owner.ns}/{namespace}` });
  await spread(owner, users, {
    dataFrom: [{ find: { path: owner.ns, name: { regexp: "app" } }, rewrite: [{ merge: {} }] }],
  });
  for (const user of users) await user.holds("app", { [user.ns]: "1" });
  await spread(owner, users, { dataFrom: [{ extract: { key: owner.key(`${first.ns}/app`) } }] });
  await first.ready("app");
  for (const user of others) await user.failing("app", /may not use this path/);
  for (const user of others) expect(await user.data("app")).toEqual({ [user.ns]: "1" });
});

test("a v1 store, which may issue a value for each read, shares none", async () => {
  const t = await tenant(world);
  await t.vault.request("POST", `sys/policies/password/${t.ns}`, {
    policy: 'length = 20\nrule "charset" { charset = "abcdefgh" }',
  });
  await t.vaultStore("vault", { version: "v1", path: "sys" });
  const names = range(20).map((index) => `app-${index}`);
  await Promise.all(
    names.map((name) => t.externalSecret(name, { data: [entry("password", `policies/password/${t.ns}/generate`)] })),
  );
  for (const name of names) await t.ready(name);
  expect(new Set(await Promise.all(names.map(async (name) => (await t.data(name)).password))).size).toBe(20);
});
