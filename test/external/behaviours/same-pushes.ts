// The shape of a push in each store, and the stores that a push leaves out.
import { expect, test } from "vitest";
import { differs, eventually } from "../../support/index.ts";
import { entry, type World } from "../world.ts";
import { withAwsStore } from "./aws.ts";
import { withRemoteNamespace } from "./kubernetes.ts";
import { to, withOptions } from "./pushing.ts";

export function samePushes(world: World) {
  async function push(t, store, data, more = {}, name = "push") {
    await t.pushSecret(name, { secretStoreRefs: [store].flat().map((each) => ({ name: each })), data, ...more });
    return t.ready(name, "PushSecret");
  }

  test("Vault: a property is a top-level name", async () => {
    const t = await world.tenant();
    await t.put("app", { db: { user: "inner" } });
    await t.vault.request("POST", `secret/metadata/${t.key()}`, {
      custom_metadata: { "managed-by": "external-secrets" },
    });
    await t.secret("source", { user: "pushed" });
    await push(t, "vault", [to(t.key(), "db.user", "user")], { deletionPolicy: "Delete" });
    expect((await t.stored("app")).data).toEqual({ db: { user: "inner" }, "db.user": "pushed" });
    await t.remove("PushSecret", "push");
    await t.gone("PushSecret", "push");
    expect((await t.stored("app")).data).toEqual({ db: { user: "inner" } });
  });

  test("under IfNotExists, an entry for the whole Secret yields to an earlier one for the same secret", async () => {
    const t = await world.tenant();
    await t.secret("source", { user: "shop", password: "one" });
    await push(t, "vault", [to(t.key(), "name", "user"), to(t.key())], { updatePolicy: "IfNotExists" });
    expect((await t.stored("app")).data).toEqual({ name: "shop" });
  });

  test("kubernetes: the type is the template's, Opaque under a template without one, or else the source's", async () => {
    const { t, remote } = await withRemoteNamespace(world, ["get", "create", "update"]);
    await t.secret("source", { config: "{}", other: "x" }, { type: "example.com/own" });
    const docker = "kubernetes.io/dockerconfigjson";
    const templates = { [docker]: { type: docker }, Opaque: { data: { more: "x" } }, "example.com/own": undefined };
    for (const [index, [type, template]] of Object.entries(templates).entries()) {
      await push(t, "remote", [to(`copy-${index}`, ".dockerconfigjson", "config")], { template }, `push-${index}`);
      expect((await remote.get("Secret", `copy-${index}`)).type).toBe(type);
    }
  });

  test("Secrets Manager: a property is a path", async () => {
    const { t, secrets } = await withAwsStore(world, "SecretsManager");
    await t.secret("source", { a: "1", b: "2" });
    await push(t, "aws", [to(t.key(), "db.password", "a"), to(t.key(), "tls\\.crt", "b")]);
    const { SecretBinary } = await secrets.getSecretValue({ SecretId: t.key() });
    expect(Buffer.from(SecretBinary).toString()).toBe('{"db":{"password":"1"},"tls.crt":"2"}');
  });

  test("Secrets Manager: a dropped entry takes only its own property with it", differs("partial-removal"), async () => {
    const { t, secrets } = await withAwsStore(world, "SecretsManager");
    await t.secret("source", { a: "1", b: "2" });
    await push(t, "aws", [to(t.key(), "a"), to(t.key(), "db.b", "b")], { deletionPolicy: "Delete" });
    await push(t, "aws", [to(t.key(), "a")], { deletionPolicy: "Delete" });
    expect(
      Buffer.from(
        (await secrets.getSecretValue({ SecretId: t.key(), VersionStage: "AWSCURRENT" })).SecretBinary,
      ).toString(),
    ).toBe('{"a":"1"}');
  });

  test.for(["aws", "fake"])("Parameter Store and fake ignore the property: %s", async (name) => {
    const { t } = await withAwsStore(world, "ParameterStore");
    await t.store("fake", { fake: { data: [] } });
    await t.secret("source", { user: "shop", password: "x" });
    await push(t, name, [to(`/${t.key()}`, "user"), to(`/${t.key()}`, "password")]);
    await t.externalSecret("app", { secretStoreRef: { name }, data: [entry("whole", `/${t.key()}`, "")] });
    await t.holds("app", { whole: "x" });
  });

  async function withTags(service) {
    const { t, secrets, parameters } = await withAwsStore(world, service);
    const key = `/${t.key()}`;
    const parameter = { ResourceType: "Parameter", ResourceId: key };
    const isParameter = service === "ParameterStore";
    return {
      async pushWith(tags, password) {
        await t.secret("source", { password });
        await push(t, "aws", [to(key, undefined, "password", withOptions({ tags }))]);
      },
      tag: (Tags) =>
        isParameter
          ? parameters.addTagsToResource({ ...parameter, Tags })
          : secrets.tagResource({ SecretId: key, Tags }),
      async names() {
        const tags = isParameter
          ? (await parameters.listTagsForResource(parameter)).TagList
          : (await secrets.describeSecret({ SecretId: key })).Tags;
        return tags
          .map(({ Key }) => Key)
          .filter((name) => !name.startsWith("sealwright.dev/"))
          .sort();
      },
    };
  }

  test.for(["SecretsManager", "ParameterStore"])(
    "%s: a tag that is taken out of the entry is removed",
    async (service) => {
      const { pushWith, names } = await withTags(service);
      await pushWith({ team: "shop", access: "all" }, "one");
      await pushWith({ team: "shop" }, "two");
      expect(await names()).toEqual(["managed-by", "team"]);
    },
  );

  test("a tag that someone else set stays", differs("foreign-tags"), async () => {
    const { pushWith, tag, names } = await withTags("SecretsManager");
    await pushWith({ team: "shop" }, "one");
    await tag([{ Key: "cost", Value: "7" }]);
    await pushWith({ team: "other" }, "two");
    expect(await names()).toEqual(["cost", "managed-by", "team"]);
  });

  test("Secrets Manager: replicas and a resource policy follow the entry, and do not block its deletion", async () => {
    const { t, secrets } = await withAwsStore(world, "SecretsManager", {
      secretsManager: { forceDeleteWithoutRecovery: true },
    });
    const SecretId = t.key();
    const policy = { Version: "2012-10-17", Statement: [] };
    await t.secret("source", { password: "one", policy: JSON.stringify(policy) });
    const resourcePolicy = { policySourceRef: { kind: "Secret", name: "source", key: "policy" } };
    const pushWith = (spec) =>
      push(t, "aws", [to(SecretId, undefined, "password", withOptions(spec))], { deletionPolicy: "Delete" });
    const state = async () => [
      (await secrets.describeSecret({ SecretId })).ReplicationStatus.map(({ Region }) => Region),
      JSON.parse((await secrets.getResourcePolicy({ SecretId })).ResourcePolicy ?? "null"),
    ];
    await pushWith({ replicationLocations: ["us-east-2"], resourcePolicy });
    expect(await state()).toEqual([["us-east-2"], policy]);
    await pushWith({ replicationLocations: ["us-west-2"] });
    expect(await state()).toEqual([["us-west-2"], null]);
    await t.remove("PushSecret", "push");
    await t.gone("PushSecret", "push");
    await expect(secrets.getSecretValue({ SecretId })).rejects.toMatchObject({ name: "ResourceNotFoundException" });
  });

  test("a store of another class, and one that is being deleted, are left out of a push", async () => {
    const t = await world.tenant();
    await t.secret("source", { password: "one" });
    const at = (name) => t.vaultProvider({ path: undefined, server: `${t.vault.url}/${name}` });
    await t.store("theirs", at("theirs"), { controller: "other" });
    await t.store("going", at("going"), {}, { finalizers: ["example.com/hold"] });
    await t.remove("SecretStore", "going");
    await t.settled();
    const { status } = await push(t, ["theirs", "going", "vault"], [to(t.key(), "password")]);
    expect([Object.keys(status.syncedPushSecrets), (await t.stored("app")).data]).toEqual([
      ["SecretStore/vault"],
      { password: "one" },
    ]);
  });

  test(
    "a namespace is deleted although its PushSecret can no longer log in",
    differs("terminating-namespace"),
    async () => {
      const { t, remote } = await withRemoteNamespace(world, ["get", "create", "delete"]);
      await t.secret("source", { password: "one" });
      await push(t, "remote", [to("copy")], { deletionPolicy: "Delete" });
      // A login that is not cached: another audience makes another identity.
      const auth = { serviceAccount: { audiences: ["other"] } };
      await t.remove("ServiceAccount", "reader");
      await t.patch("SecretStore", "remote", { spec: { provider: { kubernetes: { auth } } } });
      await t.failing("push", /ServiceAccount/, "PushSecret");
      await t.remove("Namespace", t.ns);
      await eventually(async () => expect(await t.get("Namespace", t.ns)).toBeUndefined(), { timeout: 50_000 });
      expect(await remote.data("copy")).toEqual({ password: "one" });
    },
  );
}
