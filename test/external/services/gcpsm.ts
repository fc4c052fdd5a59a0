import { expect, test } from "vitest";
import { pushTo, removeFrom } from "../../../src/features/external/push/remote.ts";
import { source } from "../contract.ts";
import { entry } from "../world.ts";
import { loginsAlone, loginsInCluster } from "./google-logins.ts";
import { vaultLogins } from "./google-vault.ts";
import { refusal, startGoogle } from "./google.ts";

const MARK = { "managed-by": "external-secrets" };
const OUR_MARK = { ...MARK, "sealwright-pushed-from": "shop" };

async function start() {
  const google = await startGoogle();
  return {
    ...google,
    plant: (key, values) => google.put(key, [JSON.stringify(values)]),
    config: (ref) => ({
      projectID: "shop",
      auth: { secretRef: { secretAccessKeySecretRef: ref(JSON.stringify(google.key)) } },
    }),
  };
}

function alone(connect, started) {
  const { mock, put, stored } = started;
  const read = async (key, options = {}, changes?) => (await connect(changes)).read(key, options);
  const at = async (key, options?, changes?) => ({ provider: await connect(changes), key, options, namespace: "shop" });
  const push = async (key, value, { property, options, changes } = {}) =>
    pushTo(await at(key, options, changes), [{ property, value: Buffer.from(value), source }], true);
  const values = (key) => stored(key).versions.map(({ value }) => `${value}`);

  loginsAlone(connect, started);

  test("a disabled version is a failure, unless LatestOrFetch finds an enabled one", async () => {
    const old = Array.from({ length: 11 }, (_, index) => `v${index + 1}`);
    put("rolled", [...old, { value: "bad", state: "DESTROYED" }]);
    put("off", [{ value: "bad", state: "DISABLED" }]);
    put("blank", [""]);
    const fetching = { secretVersionSelectionPolicy: "LatestOrFetch" };
    expect(`${(await read("rolled", {}, fetching)).whole()} ${(await read("rolled", { version: "2" })).whole()}`).toBe(
      "v11 v2",
    );
    await expect(read("rolled")).rejects.toThrow(/disabled or destroyed.*LatestOrFetch/);
    await expect(read("rolled", { version: "12" }, fetching)).rejects.toThrow(/name another/);
    await expect(read("off", {}, fetching)).rejects.toThrow(/every other version/);
    await expect(read("blank")).rejects.toThrow(/is empty/);
  });

  test("no key, version, project or location can change the request's path or host", async () => {
    const provider = await connect();
    for (const key of ["a/versions/1", "../a", "a?b", "a%2Fb", "projects/other/secrets/a", ""])
      expect(() => provider.locate(key)).toThrow(/only letters, digits/);
    await expect(read("a", { version: "1/../../b" })).rejects.toThrow(/the version may hold only/);
    for (const changes of [{ projectID: "shop/secrets/a" }, { projectID: ".." }, { location: "invalid/" }])
      await expect(connect(changes)).rejects.toMatchObject({ reason: "InvalidSpec" });
  });

  test("a denial names the role, or the API that is off", async () => {
    await expect(read("a", {}, { projectID: "other" })).rejects.toThrow(/roles\/secretmanager.secretAccessor/);
    mock.fault = ({ path }) => (path === "/token" ? undefined : refusal("PERMISSION_DENIED", "SERVICE_DISABLED"));
    await expect(read("a")).rejects.toThrow(/not enabled in the project/);
  });

  test("metadata is spelt as Go spells it, without our own mark", async () => {
    put("described", [], { labels: { team: "a", ...OUR_MARK }, annotations: { "a.b": "<c>" } });
    put("bare", []);
    const [described, bare] = [await read("described", { metadata: true }), await read("bare", { metadata: true })];
    const labels = '{"managed-by":"external-secrets","team":"a"}';
    expect(`${described.whole()}`).toBe(`{"annotations":{"a.b":"\\u003cc\\u003e"},"labels":${labels}}`);
    const properties = ["labels", "annotations.a.b", "labels.constructor"].map((name) => described.property(name));
    expect(properties.map((value) => value?.toString())).toEqual([labels, "<c>", undefined]);
    expect(`${described.fields("labels").get("team")}`).toBe("a");
    expect([`${bare.whole()}`, `${bare.property("labels")}`]).toEqual(['{"annotations":null,"labels":null}', "null"]);
    expect([bare.fields("labels").size, await read("absent", { metadata: true })]).toEqual([0, undefined]);
    expect(() => bare.property("name")).toThrow(/labels or annotations/);
  });

  test("find takes a prefix, prefers name to tags, and leaves out a secret with no version", async () => {
    put("find-a", ["a"], { labels: { team: "one" } });
    put("find-b", ["b"], { labels: { team: "two" } });
    put("find-c", [], { labels: { team: "one" } });
    put("not-find-d", ["d"], { labels: { team: "one" } });
    const provider = await connect();
    const find = async (query) => [...(await provider.find({ path: "find-", ...query }, () => true)).keys()];
    expect(await find({ tags: { team: "one" } })).toEqual(["find-a"]);
    expect(await find({ tags: { team: "*" } })).toEqual(["find-a", "find-b"]);
    expect(await find({ tags: { team: "one" }, name: {} })).toEqual(["find-a", "find-b"]);
    expect([...provider.remarks.omissions]).toEqual(['"find-c" has no version.']);
  });

  test("a push's options shape a new secret, and later its labels and annotations", async () => {
    const placed = { topics: ["topic"], cmekKeyName: "key", replicationLocations: ["us-east1"] };
    await push("shaped", "one", { options: { labels: { team: "a" }, annotations: { note: "1" }, ...placed } });
    const customerManagedEncryption = { kmsKeyName: "key" };
    expect(stored("shaped")).toMatchObject({
      labels: { team: "a", ...OUR_MARK },
      annotations: { note: "1" },
      topics: [{ name: "topic" }],
      replication: { userManaged: { replicas: [{ location: "us-east1", customerManagedEncryption }] } },
    });
    await push("shaped", "one", { options: { labels: { team: "b", more: "c" }, mergePolicy: "Merge" } });
    expect([stored("shaped").labels, stored("shaped").annotations]).toEqual([
      { team: "a", more: "c", ...OUR_MARK },
      {},
    ]);
    expect([await push("shaped", "one"), await push("shaped", "one")]).toEqual(["written", "unchanged"]);
    expect([stored("shaped").labels, values("shaped")]).toEqual([OUR_MARK, ["one"]]);

    await push("regional", "one", { options: { cmekKeyName: "key" }, changes: { location: "us-east1" } });
    expect(stored("regional", "projects/shop/locations/us-east1")).toMatchObject({ customerManagedEncryption });
  });

  test("a push that cannot work makes no secret", async () => {
    await expect(push("refused", "")).rejects.toThrow(/0 bytes/);
    await expect(push("refused", "x".repeat(65537))).rejects.toThrow(/takes 1 to 65536/);
    await expect(push("refused", "a", { property: "a", options: { labels: {} } })).rejects.toThrow(/has a property/);
    await expect(push("refused", "a", { options: { labels: OUR_MARK } })).rejects.toThrow(/reserved/);
    expect(stored("refused")).toBeUndefined();
  });

  test("a secret that was handed over stays shared, and a property's dots nest", async () => {
    put("handed", ['{"kept":1}'], { labels: { team: "a", ...MARK } });
    await push("handed", "one", { property: "db.password" });
    expect(stored("handed").labels).toEqual({ team: "a", ...MARK });
    await push("handed", "whole");
    expect(stored("handed").labels).toEqual(MARK);
    expect(values("handed").slice(1)).toEqual(['{"kept":1,"db":{"password":"one"}}', "whole"]);
  });

  test("pushes of different properties at once keep each other's", async () => {
    await Promise.all(["a", "b", "c"].map((property) => push("crowded", property, { property })));
    expect(JSON.parse(values("crowded").at(-1))).toEqual({ a: "a", b: "b", c: "c" });
  });

  test("a disabled version is not pushed over, and its secret can still be removed", async () => {
    put("stopped", [{ value: "bad", state: "DISABLED" }], { labels: OUR_MARK });
    await expect(push("stopped", "one")).rejects.toThrow(/disabled or destroyed/);
    expect(await removeFrom(await at("stopped"), undefined, async () => false)).toBe(true);
    expect(stored("stopped")).toBeUndefined();
  });

  test("a secret whose labels changed since it was read is not deleted", async () => {
    await push("relabelled", "one");
    const snapshot = await (await connect()).open("relabelled", undefined);
    put("relabelled", ["theirs"]);
    expect([await snapshot.remove(undefined), values("relabelled")]).toEqual([false, ["theirs"]]);
  });

  test("a secret with no version is missing, and is not given a created value", async () => {
    put("hollow", []);
    const provider = await connect();
    expect(await provider.read("hollow", {})).toBeUndefined();
    await expect(provider.creation.add("hollow", new Map([["", "new"]]))).rejects.toThrow(/with no version/);
    expect(values("hollow")).toEqual([]);
  });
}

function inCluster(setUp, started) {
  const { put, stored } = started;
  loginsInCluster(setUp, started);
  vaultLogins(setUp, started);

  test("a missing value is created, and an absent property does not count as deleted", async () => {
    const t = await setUp();
    const spec = { secretStoreRef: { name: "store" }, data: [entry("password", t.key(), "")] };
    await t.externalSecret("app", spec, { annotations: { "sealwright.dev/create": "true" } });
    await t.ready("app");
    expect(stored(t.key()).versions.map(({ value }) => `${value}`)).toEqual([(await t.data("app")).password]);
    put(t.key("json"), ["{}"]);
    await t.declare({ data: [entry("absent", t.key("json"))], target: { deletionPolicy: "Delete" } }, "property");
    await t.failing("property", /has no property/);
  });
}

export const service = {
  name: "gcpsm",
  title: "Google Secret Manager",
  start,
  traits: { page: 5, creates: "secrets", binary: "whole", nameOf: (field) => field.replaceAll(".", "\\.") },
  notOnPeer: "it speaks gRPC to a fixed host",
  alone,
  inCluster,
};
