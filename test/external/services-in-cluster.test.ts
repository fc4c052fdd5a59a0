// The stores and generators that are tested against mocks, through the operator or through the peer.
import { afterAll, describe, expect, test } from "vitest";
import { providers } from "../../src/features/external/providers/index.ts";
import { differs, eventually, extension, onPeer } from "../support/index.ts";
import { to } from "./behaviours/pushing.ts";
import { services } from "./services.ts";
import { entry, useWorld } from "./world.ts";

const running = await Promise.all(services.map(async (service) => ({ ...service, started: await service.start() })));
const world = useWorld(onPeer ? "upstream" : "ours", {
  env: Object.assign({}, ...running.map(({ started }) => started.env)),
  trust: running.flatMap(({ started }) => started.mock.ca ?? []),
});

for (const { title, name, traits = {}, neverMissing, notOnPeer, inCluster, started } of running) {
  describe.concurrent(title, { skip: onPeer && notOnPeer !== undefined }, () => {
    const { prefix = "", spell = String, readsWhole, holdsFields, ignoresProperty } = traits;
    const { mock, plant } = started;
    afterAll(() => {
      mock.stop();
      expect(mock.violations).toEqual([]);
    });

    async function setUp(changes = {}) {
      const t = await world.tenant();
      const credentials = {};
      const ref = (value) => {
        const key = `key-${Object.keys(credentials).length}`;
        credentials[key] = value;
        return { name: "credentials", key };
      };
      const config = { ...started.config(ref), ...(typeof changes === "function" ? changes(ref) : changes) };
      await t.secret("credentials", credentials, { labels: { "external-secrets.io/type": "webhook" } });
      await t.store("store", { [name]: config });
      await t.ready("store", "SecretStore");
      return {
        ...t,
        key: (key = "app") => prefix + spell(`${t.ns}-${key}`),
        declare: (spec, object = "app") => t.externalSecret(object, { secretStoreRef: { name: "store" }, ...spec }),
        push: (spec, object = "push", metadata?) =>
          t.pushSecret(object, { secretStoreRefs: [{ name: "store" }], ...spec }, metadata),
      };
    }

    test("data and extract give the store's values", async () => {
      const t = await setUp();
      const values = { user: "shop", password: 'π"<&>' };
      await plant(t.key(), values);
      await t.declare({ data: [entry("one", t.key(), "user")], dataFrom: [{ extract: { key: t.key() } }] });
      await t.holds("app", { ...values, one: readsWhole ? JSON.stringify(values) : "shop" });
    });

    test(`an absent secret ${neverMissing ? "fails the sync" : "counts as deleted"} under deletionPolicy Delete`, async () => {
      const t = await setUp();
      await plant(t.key(), { password: "one" });
      await t.declare({ dataFrom: [{ extract: { key: t.key() } }], target: { deletionPolicy: "Delete" } });
      await t.holds("app", { password: "one" });
      await t.declare({ dataFrom: [{ extract: { key: t.key("absent") } }], target: { deletionPolicy: "Delete" } });
      if (neverMissing) await t.failing("app", /there is no such secret/);
      await t.holds("app", neverMissing ? { password: "one" } : undefined);
    });

    test("an item is read once, however many of its fields are used", extension, async ({ skip }) => {
      skip(traits.readsByProperty === true, "the property is part of the request");
      const t = await setUp();
      await plant(t.key(), { a: "1", b: "2", c: "3" });
      await t.declare({ data: ["a", "b", "c"].map((field) => entry(field, t.key())) });
      await t.ready("app");
      const named = mock.requests.map(({ path, query, body }) => `${path} ${JSON.stringify(query)} ${body}`);
      const ours = named.filter((request) => request.includes(t.key()));
      expect(ours).toEqual([...new Set(ours)]);
    });

    inCluster?.(setUp, started, world);
    if (providers.get(name).readOnly) return;

    const property = holdsFields ? "password" : undefined;
    test("a pushed value can be read, follows its source, and goes with its PushSecret", async () => {
      const t = await setUp();
      const pushes = async (password) => {
        await t.secret("source", { password });
        await t.push({ deletionPolicy: "Delete", data: [to(t.key(), property, "password")] });
        await t.ready("push", "PushSecret");
        await t.refresh("push", "PushSecret");
        await t.declare({ data: [entry("password", t.key(), property ?? "")] }, password);
        await t.holds(password, { password });
      };
      await pushes("one");
      await pushes("two");
      await t.remove("PushSecret", "push");
      await t.gone("PushSecret", "push");
      await t.declare({ data: [entry("password", t.key(), property ?? "")] }, "after");
      await t.failing("after", /there is no such secret/);
    });

    if (!traits.keepsNoMarks) return;
    test(
      "a value that the PushSecret did not push is replaced only once it is handed over",
      differs("no-marks"),
      async () => {
        const t = await setUp();
        await plant(t.key(), { password: "theirs" });
        await t.secret("source", { password: "ours" });
        const spec = { data: [to(t.key(), ignoresProperty ? undefined : "password", "password")] };
        await t.push(spec);
        await t.failing("push", /did not push.*sealwright.dev\/overwrite/, "PushSecret");
        await t.push({ ...spec, updatePolicy: "IfNotExists", deletionPolicy: "Delete" }, "modest");
        expect((await t.ready("modest", "PushSecret")).status.syncedPushSecrets).toBeUndefined();
        await t.push(spec, "push", { annotations: { "sealwright.dev/overwrite": "true" } });
        await t.ready("push", "PushSecret");
        await t.push(spec);
        await t.secret("source", { password: "later" });
        await t.declare({
          refreshInterval: "1s",
          data: [entry("password", t.key(), ignoresProperty ? "" : "password")],
        });
        await eventually(async () => expect(await t.data("app")).toEqual({ password: "later" }));
      },
    );
  });
}
