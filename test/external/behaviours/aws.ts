import { expect, test } from "vitest";
import { eventually, extension, onPeer } from "../../support/index.ts";
import { awsClients } from "../aws-clients.ts";
import { conditionOf, entry, generated, type World } from "../world.ts";
import { to } from "./pushing.ts";

const HEX = expect.stringMatching(/^[0-9a-f]{64}$/);
const region = "eu-west-1";
const auth = {
  secretRef: {
    accessKeyIDSecretRef: { name: "aws", key: "id" },
    secretAccessKeySecretRef: { name: "aws", key: "key" },
  },
};

/** A tenant with a store named "aws", and the emulator's clients. */
export async function withAwsStore(world: World, service, more = {}) {
  const t = await world.tenant();
  await t.secret("aws", { id: "tenant", key: "tenant" });
  await t.store("aws", { aws: { service, region, auth, ...more } });
  const declare = (spec, name = "app", annotations?) =>
    t.externalSecret(name, { secretStoreRef: { name: "aws" }, ...spec }, { annotations });
  return { t, declare, ...awsClients(world.moto.url, region) };
}

export function aws(world: World) {
  const setUp = (service, more?) => withAwsStore(world, service, more);

  test("Secrets Manager: properties, stages, tags, binary values, a prefix and find", async () => {
    const { t, declare, secrets } = await setUp("SecretsManager");
    const { VersionId } = await secrets.createSecret({
      Name: t.key(),
      SecretString: "first",
      Tags: [{ Key: "team", Value: t.ns }],
    });
    await secrets.putSecretValue({
      SecretId: t.key(),
      SecretString: '{"id": 12345678901234567890, "a.b": "dots", "o": {"z": 1}}',
    });
    await secrets.createSecret({ Name: t.key("bytes"), SecretBinary: Buffer.of(255, 0) });
    await t.store("prefixed", { aws: { service: "SecretsManager", region, auth, prefix: `${t.ns}/` } });
    await declare({
      dataFrom: [
        { extract: { key: t.key() } },
        { find: { tags: { team: t.ns } }, rewrite: [{ regexp: { source: ".*", target: "found" } }] },
      ],
      data: [
        entry("previous", t.key(), "", { version: "AWSPREVIOUS" }),
        entry("pinned", t.key(), "", { version: `uuid/${VersionId}` }),
        entry("team", t.key(), "team", { metadataPolicy: "Fetch" }),
        { ...entry("bytes", "bytes", ""), sourceRef: { storeRef: { name: "prefixed" } } },
      ],
    });
    await t.ready("app");
    expect(await t.data("app")).toMatchObject({
      id: "12345678901234567890",
      "a.b": "dots",
      o: '{"z": 1}',
      previous: "first",
      pinned: "first",
      team: t.ns,
      found: expect.stringContaining("dots"),
    });
    expect((await t.get("Secret", "app")).data.bytes).toBe("/wA=");
  });

  test(
    "Secrets Manager: eight creators agree on one value, and a property is added beside the rest",
    extension,
    async () => {
      const { t, declare, secrets } = await setUp("SecretsManager");
      const names = Array.from({ length: 8 }, (_, index) => `app-${index}`);
      await Promise.all(names.map((name) => declare({ data: [entry("password", t.key())] }, name, { create: "true" })));
      await Promise.all(names.map((name) => t.ready(name)));
      const value = async (name) =>
        (await secrets.getSecretValue({ SecretId: t.key(name), VersionStage: "AWSCURRENT" })).SecretString;
      const { password } = JSON.parse(await value("app"));
      expect(await Promise.all(names.map(t.data))).toEqual(names.map(() => ({ password })));
      await declare({ data: [entry("pin", t.key()), entry("bare", t.key("bare"), "")] }, "more", { create: "true" });
      await t.ready("more");
      expect([JSON.parse(await value("app")), await value("bare")]).toEqual([{ password, pin: HEX }, HEX]);

      await secrets.createSecret({ Name: t.key("shell") });
      await declare({ data: [entry("pin", t.key("shell"))] }, "shell", { create: "true" });
      await t.failing("shell", /exists with no value/);
      await secrets.putSecretValue({ SecretId: t.key("shell"), SecretString: "{}" });
      await t.force("shell");
      await t.holds("shell", { pin: HEX });

      await secrets.deleteSecret({ SecretId: t.key("bare") });
      await t.force("more");
      await t.failing("more", /scheduled for deletion/);
    },
  );

  test("Parameter Store: reads, creates a parameter, and refuses to add to one", extension, async () => {
    const { t, declare, parameters } = await setUp("ParameterStore");
    const Name = `/${t.key()}`;
    await parameters.putParameter({ Name, Value: "first", Type: "SecureString" });
    await parameters.putParameter({ Name, Value: '{"user":"shop"}', Type: "SecureString", Overwrite: true });
    await declare(
      { data: [entry("user", Name), entry("old", Name, "", { version: "1" }), entry("made", `${Name}-made`, "")] },
      "app",
      { create: "true" },
    );
    await t.ready("app");
    const { Parameter } = await parameters.getParameter({ Name: `${Name}-made`, WithDecryption: true });
    expect([Parameter.Type, await t.data("app")]).toEqual([
      "SecureString",
      { user: "shop", old: "first", made: Parameter.Value },
    ]);
    await declare({ data: [entry("password", Name)] }, "added", { create: "true" });
    await t.failing("added", /Parameter Store has no check-and-set/);
  });

  test("a push takes each service's options, and refuses one that we lack", async () => {
    const { t, secrets, parameters } = await setUp("SecretsManager", {
      secretsManager: { forceDeleteWithoutRecovery: true },
    });
    await t.store("ssm", { aws: { service: "ParameterStore", region, auth } });
    await t.secret("source", { password: "one" });
    const push = (name, store, key, spec, secretKey?) => {
      const metadata = { apiVersion: "kubernetes.external-secrets.io/v1alpha1", kind: "PushSecretMetadata", spec };
      return t.pushSecret(name, {
        deletionPolicy: "Delete",
        secretStoreRefs: [{ name: store }],
        data: [to(key, undefined, secretKey, { metadata })],
      });
    };
    await push("sm", "aws", t.key(), { secretPushFormat: "string", tags: { team: "shop" } }, "password");
    await push("ssm", "ssm", `/${t.key()}`, { secretType: "SecureString" });
    await push("policy", "aws", t.key("policy"), { rotation: {} });
    await Promise.all([
      t.ready("sm", "PushSecret"),
      t.ready("ssm", "PushSecret"),
      t.failing("policy", /rotation/, "PushSecret"),
    ]);
    expect((await secrets.getSecretValue({ SecretId: t.key() })).SecretString).toBe("one");
    expect((await secrets.describeSecret({ SecretId: t.key() })).Tags).toContainEqual({ Key: "team", Value: "shop" });
    const { Parameter } = await parameters.getParameter({ Name: `/${t.key()}`, WithDecryption: true });
    expect(Parameter).toMatchObject({ Type: "SecureString", Value: `{"password":"${btoa("one")}"}` });
    await t.remove("PushSecret", "ssm");
    await t.gone("PushSecret", "ssm");
    await expect(parameters.getParameter({ Name: `/${t.key()}` })).rejects.toMatchObject({ name: "ParameterNotFound" });
  });

  // The emulator keeps each account's secrets apart, which shows whose credentials were used.
  test("web identity, a chain of roles and the operator's Pod Identity each reach their account", async () => {
    const { t, declare, secrets, asRole } = await setUp("SecretsManager");
    const role = (account) => `arn:aws:iam::${account}:role/app`;
    const [web, last] = [role("111111111111"), role("333333333333")];
    await secrets.createSecret({ Name: t.key(), SecretString: "own" });
    for (const arn of [web, last]) await (await asRole(arn)).secrets.createSecret({ Name: t.key(), SecretString: arn });
    await t.serviceAccount("app", { "eks.amazonaws.com/role-arn": web });
    const base = { service: "SecretsManager", region };
    await t.store("web", { aws: { ...base, auth: { jwt: { serviceAccountRef: { name: "app" } } } } });
    await t.store("chain", {
      aws: {
        ...base,
        auth,
        additionalRoles: [role("222222222222")],
        role: last,
        externalID: "shop",
        sessionTags: [{ key: "team", value: "shop" }],
      },
    });
    const own = await t.clusterStore({ provider: { aws: base } });
    const from = (key, storeRef) => ({ ...entry(key, t.key(), ""), sourceRef: { storeRef } });
    await declare({ data: [from("web", { name: "web" }), from("chain", { name: "chain" }), from("own", own)] });
    await t.holds("app", { web, chain: last, own: "own" });
    await eventually(async () => expect(conditionOf(await t.get("SecretStore", "web"))?.reason).toBe("Valid"));
  });

  test("an ECR token fills a Secret", async () => {
    const { t, declare } = await setUp("SecretsManager");
    await t.generator("ClusterGenerator", t.ns, {
      kind: "ECRAuthorizationToken",
      generator: { ecrAuthorizationTokenSpec: { region, auth } },
    });
    const dataFrom = [generated("ClusterGenerator", t.ns)];
    if (world.crds === "ours")
      dataFrom.push(
        generated(
          "ECRAuthorizationToken",
          (await t.generator("ECRAuthorizationToken", "ecr", { region, auth })).metadata.name,
        ),
      );
    await declare({ dataFrom });
    await t.holds("app", {
      username: "AWS",
      password: expect.any(String),
      proxy_endpoint: expect.stringContaining(region),
      expires_at: expect.stringMatching(/^\d+$/),
    });
    await t.remove("ExternalSecret", "app");
  });

  test("an STS session token fills a Secret, and lasts as long as was asked", async () => {
    const { t, declare } = await setUp("SecretsManager");
    await t.generator("STSSessionToken", "sts", { region, auth, requestParameters: { sessionDuration: 7200 } });
    await declare({ dataFrom: [generated("STSSessionToken", "sts")] });
    const text = expect.stringMatching(/./);
    await t.holds("app", { access_key_id: text, secret_access_key: text, session_token: text, expiration: text });
    expect((await t.data("app")).expiration - Date.now() / 1000).toBeCloseTo(7200, -3);
  });

  test("an STS session token is refused for a role, a web identity and the operator's keys", extension, async () => {
    const { t, declare } = await setUp("SecretsManager");
    for (const [name, spec, message] of [
      ["role", { auth, role: "arn:aws:iam::111111111111:role/app" }, /long-term keys. Remove role/],
      ["web", { auth: { jwt: { serviceAccountRef: { name: "app" } } } }, /Remove auth.jwt/],
      ["ambient", {}, /operator's own identity/],
    ]) {
      await t.generator("STSSessionToken", name, { region, ...spec });
      await declare({ dataFrom: [generated("STSSessionToken", name)] }, name);
      await t.failing(name, message);
    }
  });

  test.for(["SecretsManager", "ParameterStore"])("%s: IfNotExists adds no property to a secret", async (service) => {
    const { t, declare } = await setUp(service);
    await t.secret("source", { a: "1", b: "2" });
    const key = `/${t.key()}`;
    for (const property of ["a", "b"]) {
      const spec = { secretStoreRefs: [{ name: "aws" }], updatePolicy: "IfNotExists", data: [to(key, property)] };
      await t.pushSecret(property, spec);
      await t.ready(property, "PushSecret");
    }
    await declare({ data: [entry("whole", key, "")] });
    await t.holds("app", { whole: service === "SecretsManager" ? '{"a":"1"}' : "1" });
  });

  test.for([
    { service: "ParameterStore", more: { version: "3" } },
    { service: "ParameterStore", more: { metadataPolicy: "Fetch" }, name: "absent" },
    { service: "SecretsManager", more: { metadataPolicy: "Fetch" }, name: "absent" },
  ])("$service: an absent $more is no deletion, and may be optional", async ({ service, more, name }) => {
    const { t, declare, parameters } = await setUp(service);
    await parameters.putParameter({ Name: `/${t.key()}`, Value: "first", Type: "String" });
    const spec = { target: { deletionPolicy: "Delete" }, data: [entry("value", `/${t.key(name)}`, "", more)] };
    await declare(spec);
    await t.failing("app", /no such secret/);
    if (onPeer) return;
    await declare(spec, "optional", { "sealwright.dev/optional-keys": "value" });
    await t.ready("optional");
  });
}
