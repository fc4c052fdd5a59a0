// Objects that release 0.1.0 served, and whose key, property or search now means something else.
import { expect, test } from "vitest";
import { entry, type World } from "../world.ts";
import { withAwsStore } from "./aws.ts";
import { withRemoteNamespace } from "./kubernetes.ts";
import { to } from "./pushing.ts";
import { leaveAsUpstream } from "./taking-over.ts";

const ACCEPT = { metadata: { annotations: { "sealwright.dev/accept-corrections": "true" } } };
/** The mark of a secret that a user handed over, or shares between namespaces. */
const HANDED_OVER = { "managed-by": "external-secrets" };
const HELD = /nothing is written, because Sealwright 0.1.0/;

export function corrections(world: World) {
  /** Leaves an ExternalSecret with this data, and a record without the note that later releases add. */
  async function syncedBefore(t, provider, spec, data, annotations = {}) {
    const writers = { "ExternalSecret/app": { hold: "sole", keys: Object.keys(data) } };
    const record = { "sealwright.dev/record": JSON.stringify({ v: 1, writers }) };
    await leaveAsUpstream(t, spec, data, { provider, annotations: record });
    await t.patch("ExternalSecret", "app", { metadata: { annotations: { ...annotations, "force-sync": "1" } } });
  }

  async function pushedBefore(t, store, data, more = {}) {
    const { spec } = await t.get("SecretStore", store);
    await t.store("handed", spec.provider, { controller: "released" });
    await t.settled();
    await t.pushSecret("push", {
      secretStoreRefs: [{ name: "handed" }],
      deletionPolicy: "Delete",
      data: [data],
      ...more,
    });
    const status = { syncedPushSecrets: { "SecretStore/handed": { entry: data } } };
    await t.patch("PushSecret", "push/status", { status });
    await t.settled();
    await t.store("handed", spec.provider);
  }

  const mark = (t) => ({ "managed-by": "external-secrets", "sealwright.dev/pushed-from": t.ns });

  test.for([
    { title: "overwritten", planted: true },
    { title: "deleted", target: { deletionPolicy: "Delete" } },
    { title: "given a new password", annotations: { create: "true" } },
  ])("a Secret whose key now leads elsewhere is not $title", async ({ planted, target, annotations }) => {
    const t = await world.tenant();
    const elsewhere = `secret/data/secret/${t.key()}`;
    if (planted) await t.vault.request("POST", elsewhere, { data: { password: "other" } });
    const spec = { target, data: [entry("password", `/secret/${t.key()}`)] };
    await syncedBefore(t, t.vaultProvider(), spec, { password: "newer" }, annotations);
    expect((await t.failing("app", HELD)).message).toContain(`write the key as "${t.key()}"`);
    expect(await t.data("app")).toEqual({ password: "newer" });
    if (!planted) await expect(t.vault.request("GET", elsewhere)).rejects.toThrow("404");
    await t.patch("ExternalSecret", "app", planted ? ACCEPT : { spec: { data: [entry("password", t.key())] } });
    await t.ready("app");
    await t.holds("app", { password: planted ? "other" : "newer" });
  });

  test.for(["None", "Owner"])(
    "with no Secret to judge by, under %s, no new password is made",
    async (creationPolicy) => {
      const t = await world.tenant();
      await t.put("app", { password: "in use" });
      await t.store("handed", t.vaultProvider(), { controller: "released" });
      await t.settled();
      const data = [entry("password", `/secret/${t.key()}`)];
      const spec = { secretStoreRef: { name: "handed" }, target: { creationPolicy }, data };
      await t.externalSecret("app", spec, { annotations: { create: "true" } });
      await t.patch("ExternalSecret", "app/status", { status: { refreshTime: "2020-01-01T00:00:00Z" } });
      await t.settled();
      await t.store("handed", t.vaultProvider());
      await t.failing("app", HELD);
      await expect(t.vault.request("GET", `secret/data/secret/${t.key()}`)).rejects.toThrow("404");
      await t.patch("ExternalSecret", "app", ACCEPT);
      await t.ready("app");
    },
  );

  test("a search that now gives more keys is held, and one that gives the same is not", async () => {
    const { t, remote } = await withRemoteNamespace(world, ["get", "list"]);
    await remote.secret("app-db", { a: "1" });
    const { provider } = (await t.get("SecretStore", "remote")).spec;
    const spec = { data: undefined, dataFrom: [{ find: { path: "app-", name: { regexp: "db" } } }] };
    await syncedBefore(t, provider, spec, { "app-db": "older" });
    await t.holds("app", { "app-db": '{"a":"1"}' });
    await remote.secret("other-db", { b: "2" });
    await t.force("app");
    await t.failing("app", HELD);
    await t.patch("ExternalSecret", "app", ACCEPT);
    await t.holds("app", { "app-db": '{"a":"1"}', "other-db": '{"b":"2"}' });
    await t.patch("ExternalSecret", "app", {
      metadata: { annotations: { "sealwright.dev/accept-corrections": null } },
    });
    await remote.secret("other-db", { b: "3" });
    await t.force("app");
    await t.holds("app", { "app-db": '{"a":"1"}', "other-db": '{"b":"3"}' });
  });

  test.for([{ title: "that is its own" }, { title: "that was handed over", tags: HANDED_OVER }])(
    "a generated password at a former path $title is held, and then moves unchanged",
    async ({ tags }) => {
      const t = await world.tenant();
      await t.generator("Password", "pw");
      await t.put("app", { password: "in use" });
      await t.vault.request("POST", `secret/metadata/${t.key()}`, { custom_metadata: tags ?? mark(t) });
      const selector = { generatorRef: { kind: "Password", name: "pw" } };
      await pushedBefore(t, "vault", to(`/secret/${t.key()}`, "password"), { selector });
      await t.failing("push", HELD, "PushSecret");
      const moved = () => t.vault.request("GET", `secret/data/secret/${t.key()}`);
      await expect(moved()).rejects.toThrow("404");
      await t.patch("PushSecret", "push", ACCEPT);
      await t.ready("push", "PushSecret");
      expect([(await moved()).data.data, (await t.stored("app")).data]).toEqual([
        { password: "in use" },
        { password: "in use" },
      ]);
    },
  );

  test("a Vault property that was pushed into an object is held", async () => {
    const t = await world.tenant();
    await t.secret("source", { user: "shop" });
    await t.put("app", { db: { user: "shop" } });
    await t.vault.request("POST", `secret/metadata/${t.key()}`, { custom_metadata: mark(t) });
    await pushedBefore(t, "vault", to(t.key(), "db.user", "user"));
    await t.failing("push", HELD, "PushSecret");
    expect((await t.stored("app")).metadata.version).toBe(1);
  });

  test.for([
    { service: "SecretsManager", property: "tls.crt" },
    { service: "ParameterStore", property: "password" },
    { service: "ParameterStore", property: "password", tags: HANDED_OVER },
  ])(
    "$service: a value of the former shape is neither overwritten nor deleted",
    async ({ service, property, tags }) => {
      const { t, secrets, parameters } = await withAwsStore(world, service);
      const [Name, value] = [`/${t.key()}`, JSON.stringify({ [property]: "one", other: "precious" })];
      const Tags = Object.entries(tags ?? mark(t)).map(([Key, Value]) => ({ Key, Value }));
      const isParameter = service === "ParameterStore";
      await (isParameter
        ? parameters.putParameter({ Name, Value: value, Type: "String", Tags })
        : secrets.createSecret({ Name, SecretString: value, Tags }));
      await t.secret("source", { [property]: "one" });
      await pushedBefore(t, "aws", to(Name, property));
      await t.failing("push", HELD, "PushSecret");
      await t.remove("PushSecret", "push");
      await t.gone("PushSecret", "push");
      await t.event("push", "LeftBehind", /0\.1\.0 pushed it/);
      expect(
        isParameter
          ? (await parameters.getParameter({ Name })).Parameter.Value
          : (await secrets.getSecretValue({ SecretId: Name })).SecretString,
      ).toBe(value);
    },
  );
}
