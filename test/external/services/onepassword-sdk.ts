import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { pushTo, removeFrom } from "../../../src/features/external/push/remote.ts";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { to, withOptions } from "../behaviours/pushing.ts";
import { source } from "../contract.ts";
import { startMock } from "../mock.ts";
import { entry } from "../world.ts";

const newId = () => randomBytes(13).toString("hex");
const VAULT = newId();
const field = (title, value, more = {}) => ({ id: newId(), title, value, fieldType: "Concealed", ...more });

/** A token that the real SDK can parse. Its keys are made up, and its server is the mock. */
export function realToken(mock, email) {
  const [key, salt] = [32, 16].map((size) => Buffer.alloc(size, 1).toString("base64url"));
  const token = {
    signInAddress: new URL(mock.url).host,
    email,
    srpX: "ab".repeat(32),
    muk: { alg: "A256GCM", ext: true, k: key, key_ops: ["encrypt", "decrypt"], kty: "oct", kid: "mp" },
    secretKey: "A3-AAAAAA-AAAAAA-AAAAA-AAAAA-AAAAA-AAAAA",
    userAuth: { method: "SRPg-4096", alg: "PBES2g-HS256", iterations: 650000, salt },
    throttleSecret: { seed: "ab".repeat(32), uuid: "A".repeat(26) },
    deviceUuid: "a".repeat(26),
  };
  return `ops_${Buffer.from(JSON.stringify(token)).toString("base64url")}`;
}

async function start() {
  const items = new Map();
  const titled = (title) => [...items.values()].filter((item) => item.title === title);
  const fail = (message) => ({ status: 400, json: { message } });
  function save(given) {
    const item = { id: newId(), vaultId: VAULT, category: "Login", tags: [], sections: [], files: [], ...given };
    items.set(item.id, { ...item, version: (given.version ?? 0) + 1 });
    return items.get(item.id);
  }
  const calls = {
    login: () => ({ json: {} }),
    "vaults.list": () => ({ json: [{ id: VAULT, title: "shop" }] }),
    "items.list": () => ({ json: [...items.values()].map(({ id, title, tags }) => ({ id, title, tags })) }),
    "items.get": (_vault, id) => (items.has(id) ? { json: items.get(id) } : fail("item couldn't be found")),
    "items.create": (item) => ({ json: save(item) }),
    "items.put": (item) =>
      items.get(item.id).version === item.version ? { json: save(item) } : fail("data conflict occurred on the server"),
    "items.delete": (_vault, id) => ({ json: items.delete(id) }),
    "files.read": (_vault, id, { name }) => ({ json: [...Buffer.from(`${name} of ${items.get(id).title}`)] }),
    "secrets.resolve": (reference) =>
      reference.endsWith("/absent") ? fail("the specified field cannot be found within the item") : { json: reference },
    "environments.getVariables": () => ({
      json: { variables: ["A", "B"].map((name) => ({ name, value: `${name}!` })) },
    }),
  };
  const handle = ({ path, body }) => calls[path.slice(1)]?.(...JSON.parse(body)) ?? { status: 401, json: {} };
  const mock = await startMock(handle, { tls: true });
  const standIn = fileURLToPath(new URL("onepassword-sdk-stand-in.cjs", import.meta.url));
  return {
    mock,
    save,
    titled,
    env: { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(standIn)}` },
    plant: (title, values) => save({ title, fields: Object.entries(values).map((pair) => field(...pair)) }),
    // The stand-in's token is its server's URL.
    config: (ref) => ({ vault: "shop", auth: { serviceAccountSecretRef: ref(mock.url) } }),
  };
}

function alone(connect, { mock, save, plant, titled }) {
  async function callsDuring(work) {
    const sent = mock.requests.length;
    await work();
    return mock.requests.slice(sent).map(({ path }) => path.slice(1));
  }
  const valueAt = async (provider, key) => (await provider.read(key, {}))?.whole().toString();
  const push = (provider, key, property) =>
    pushTo(
      { provider, key, options: undefined, namespace: "shop" },
      [{ property, value: Buffer.from("1"), source }],
      true,
    );

  test("validation costs nothing, and a later sync lists once and reads each item once", async () => {
    plant("counted", { a: "1", b: "2" });
    const shared = new SharedObjects();
    const sync = async () => {
      const provider = await connect({}, { shared });
      expect(await Promise.all(["counted/a", "/counted/b"].map((key) => valueAt(provider, key)))).toEqual(["1", "2"]);
    };
    expect(await callsDuring(async () => (await connect({}, { shared })).validate())).toEqual([]);
    expect(await callsDuring(sync)).toEqual(["login", "vaults.list", "items.list", "items.get"]);
    expect(await callsDuring(sync)).toEqual(["items.list", "items.get"]);
  });

  test("the cache serves values and absence until its ttl, its size or a push ends that", async () => {
    plant("cached", { a: "1" });
    const shared = new SharedObjects();
    const open = (maxSize = 100) => connect({ cache: { ttl: "1h", maxSize } }, { shared });
    const read = async (key = "cached/a", maxSize?) => valueAt(await open(maxSize), key);
    await read();
    expect(await callsDuring(() => Promise.all([read(), read("never/a")]))).toEqual([]);
    await push(await connect({}, { shared }), "cached", "b");
    expect(await read("cached/b")).toBe("1");
    vi.setSystemTime(Date.now() + 3601_000);
    expect(await callsDuring(read)).toEqual(["items.list", "items.get"]);
    await read("cached/a", 1);
    expect(await callsDuring(() => read("cached/a", 1))).toEqual(["items.list", "items.get"]);
  });

  test("a removal keeps a field that was added since the item was cached", async () => {
    const item = plant("grown", { ours: "1" });
    const provider = await connect({ cache: { ttl: "1h" } }, { shared: new SharedObjects() });
    await provider.open("grown");
    save({ ...item, fields: [...item.fields, field("theirs", "2")] });
    await removeFrom({ provider, key: "grown", namespace: "shop", owns: () => true }, "ours", async () => false);
    expect(titled("grown").map(({ fields }) => fields.map(({ title }) => title))).toEqual([["theirs"]]);
  });

  test("a reference that the item does not settle is left to the SDK", async () => {
    const fields = [
      field("pin", "1", { sectionId: "s" }),
      field("pin", "2"),
      field("key", "3", { fieldType: "SshKey" }),
    ];
    const { id } = save({ title: "Mixed", sections: [{ id: "s", title: "bank" }], fields });
    const provider = await connect();
    for (const key of ["Mixed/bank/pin", `${id}/s/pin`, "mixed/bank/pin"])
      expect(await valueAt(provider, key)).toBe("1");
    for (const rest of ["pin", "key", "bank/pin?attribute=otp", "notes.txt"])
      expect(await valueAt(provider, `Mixed/${rest}`)).toBe(`op://${VAULT}/${id}/${rest}`);
    expect(await valueAt(provider, "Mixed/absent")).toBeUndefined();
  });

  test("an ID or another case does not get round allowed-paths", async () => {
    const { id } = plant("Private", { a: "1" });
    const provider = await connect({}, { access: { mayRead: (path) => !path.startsWith("Private") } });
    for (const key of [id, `${id}/a`, "private/a"])
      await expect(provider.read(key, {})).rejects.toMatchObject({ reason: "Forbidden" });
  });

  test("pushes that race make one item with every field", async () => {
    const shared = new SharedObjects();
    await Promise.all(["a", "b", "c"].map(async (property) => push(await connect({}, { shared }), "racing", property)));
    expect(titled("racing").map(({ fields }) => fields.length)).toEqual([3]);
  });

  test("more tokens than threads are all served", async () => {
    plant("busy", { a: "1" });
    const values = await Promise.all(Array.from({ length: 6 }, async () => valueAt(await connect(), "busy/a")));
    expect(values).toEqual(Array(6).fill("1"));
  });

  test("an Environment is read-only, and keeps to allowed-paths", async () => {
    const provider = await connect(
      { vault: undefined, environment: "e" },
      { access: { mayRead: (name) => name === "A" } },
    );
    const only = new Map([["A", Buffer.from("A!")]]);
    expect([await provider.find({}), (await provider.read("A", {})).fields(), provider.open]).toEqual([
      only,
      only,
      undefined,
    ]);
    await expect(connect({ environment: "e" })).rejects.toThrow(/exactly one of vault and environment/);
  });

  test("the real SDK sends nothing that the guard refuses, and stops at a 429", async () => {
    const auth = { serviceAccountSecretRef: { name: realToken(mock, "alone@example.invalid") } };
    const refused = async (connection, reason) =>
      expect((await connect({ auth }, connection)).read("any", {})).rejects.toMatchObject({ reason });
    const guarded = { environment: { allowedServers: ["listed.invalid"] } };
    expect(await callsDuring(() => refused(guarded, "ForbiddenServer"))).toEqual([]);
    mock.fault = () => ({ status: 429, json: {} });
    const shared = new SharedObjects();
    expect(await callsDuring(() => refused({ shared }, "Throttled"))).toEqual(["api/v3/auth/start"]);
    vi.setSystemTime(Date.now() + 14 * 60_000);
    expect(await callsDuring(() => refused({ shared }, "Throttled"))).toEqual([]);
  });
}

function inCluster(setUp, { mock, save, titled }) {
  test("the real SDK loads from the bundle, and logs in at the token's server", async () => {
    const email = `${newId()}@example.invalid`;
    const t = await setUp((ref) => ({ auth: { serviceAccountSecretRef: ref(realToken(mock, email)) } }));
    await t.declare({ data: [entry("a", "db/password", "")] });
    await t.failing("app", /service account token is malformed, expired or revoked/);
    const login = mock.requests.find(({ body }) => body.includes(email));
    // The worker's own fetch would have added sec-fetch-mode.
    expect([login.path, login.headers["sec-fetch-mode"]]).toEqual(["/api/v3/auth/start", undefined]);
  });

  test("a reference ignores the property, extract takes files, and find takes both path and tags", async () => {
    const t = await setUp();
    const files = [{ attributes: { id: newId(), name: "ca.pem", size: 1 } }];
    save({ title: t.key(), tags: [t.ns], fields: [field("user", "shop")], files });
    save({ title: t.key("other"), tags: [t.ns], fields: [field("user", "other")] });
    const file = { "ca.pem": `ca.pem of ${t.key()}` };
    await t.declare({
      data: [entry("name", `${t.key()}/user`, "ignored")],
      dataFrom: [{ extract: { key: t.key(), property: "file/" } }],
    });
    await t.declare({ dataFrom: [{ find: { path: t.key(), tags: { [t.ns]: "" } } }] }, "found");
    await t.declare({ dataFrom: [{ find: { tags: { [t.ns]: "" } } }] }, "twice");
    await t.holds("app", { name: "shop", ...file });
    await t.holds("found", { user: "shop", ...file });
    await t.failing("twice", /two matches are labelled "user"/);
  });

  test("an Environment's variables are read by name, or all together", async () => {
    const t = await setUp({ vault: undefined, environment: newId() });
    await t.declare({ data: [entry("one", "B", "")], dataFrom: [{ extract: { key: "ignored" } }] });
    await t.holds("app", { one: "B!", A: "A!", B: "B!" });
  });

  test("a whole Secret becomes all the item's fields, and the item goes with it", async () => {
    const t = await setUp();
    save({ title: t.key(), fields: [field("stale", "1")] });
    await t.secret("source", { user: "shop" });
    const data = [to(t.key(), undefined, undefined, withOptions({ fieldType: "text", tags: ["pushed"] }))];
    await t.push({ deletionPolicy: "Delete", data }, "push", { annotations: { "sealwright.dev/overwrite": "true" } });
    await t.ready("push", "PushSecret");
    const fields = [{ id: "user", title: "user", value: "shop", fieldType: "Text" }];
    expect(titled(t.key()).map(({ tags, fields }) => ({ tags, fields }))).toEqual([{ tags: ["pushed"], fields }]);
    await t.remove("PushSecret", "push");
    await t.gone("PushSecret", "push");
    expect(titled(t.key())).toEqual([]);
  });
}

export const service = {
  name: "onepasswordSDK",
  title: "1Password SDK",
  start,
  // The property only chooses which files to download, so an item is still read once.
  traits: { holdsFields: true, narrowsToNothing: true, keepsNoMarks: true, validates: false },
  neverMissing: true,
  notOnPeer: "its SDK speaks a private protocol, and cannot be replaced",
  alone,
  inCluster,
};
