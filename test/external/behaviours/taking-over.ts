import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { eventually } from "../../support/index.ts";
import { API, base64, entry, generated, type World } from "../world.ts";
import { tokenGenerator, tokensIssued } from "./generating.ts";

const sha3 = (text) => createHash("sha3-224").update(text).digest("hex");
const FINALIZER = "externalsecrets.external-secrets.io/externalsecret-cleanup";
const DATA_HASH = "reconcile.external-secrets.io/data-hash";
const FIRST_VERSION = "1-f47fe3c0b255b6dd8047cdffa772587bb829efe7a1cb70febeda2eb2";
const hashOf = (data) =>
  sha3(
    `map[${Object.keys(data)
      .sort()
      .map((key) => `${key}:[${Buffer.from(data[key]).join(" ")}]`)
      .join(" ")}]`,
  );

/** Leaves an ExternalSecret and its Secret as External Secrets Operator would, and then gives us their store. */
export async function leaveAsUpstream(
  t,
  spec,
  data,
  { finalizers = [FINALIZER], owned = true, provider = t.vaultProvider(), annotations = {} } = {},
) {
  await t.store("handed", provider, { controller: "upstream" });
  await t.put("app", { password: "newer" });
  await t.settled();
  const { metadata } = await t.externalSecret(
    "app",
    { secretStoreRef: { name: "handed" }, data: [entry("password", t.key())], ...spec },
    { finalizers },
  );
  const ownerReferences = [
    {
      apiVersion: API,
      kind: "ExternalSecret",
      name: "app",
      uid: metadata.uid,
      controller: true,
      blockOwnerDeletion: true,
    },
  ];
  const labels = {
    "reconcile.external-secrets.io/managed": "true",
    ...(owned && { "reconcile.external-secrets.io/created-by": sha3(`${t.ns}/app`) }),
  };
  const secret = {
    metadata: {
      name: "app",
      labels,
      annotations: { ...annotations, [DATA_HASH]: hashOf(data) },
      ...(owned && { ownerReferences }),
    },
    data: Object.fromEntries(Object.entries(data).map(([key, value]) => [key, base64(value)])),
  };
  const { body: before } = await t.cluster.request(
    "POST",
    `/api/v1/namespaces/${t.ns}/secrets?fieldManager=externalsecrets.external-secrets.io/app`,
    secret,
  );
  const time = new Date(Date.now() - 60_000).toISOString().replace(/\.\d+/, "");
  const conditions = [
    { type: "Ready", status: "True", reason: "SecretSynced", message: "secret synced", lastTransitionTime: time },
  ];
  const status = { refreshTime: time, syncedResourceVersion: FIRST_VERSION, binding: { name: "app" }, conditions };
  await t.patch("ExternalSecret", "app/status", { status });
  await t.settled();
  await t.store("handed", provider);
  const after = await eventually(async () => {
    const found = await t.get("Secret", "app");
    expect(found.metadata.annotations).toHaveProperty(["sealwright.dev/record"]);
    return found;
  });
  return { before, after, status };
}

export function takingOver(world: World) {
  test("we write upstream's labels, hashes and field manager, so that it can take a Secret back", async () => {
    const t = await world.tenant();
    await t.put("app", { foo: "value1", bar: "value2" });
    await t.externalSecret("app", { dataFrom: [{ extract: { key: t.key() } }] });
    expect((await t.ready("app")).status.syncedResourceVersion).toBe(FIRST_VERSION);
    expect((await t.get("Secret", "app")).metadata).toMatchObject({
      labels: {
        "reconcile.external-secrets.io/managed": "true",
        "reconcile.external-secrets.io/created-by": sha3(`${t.ns}/app`),
      },
      annotations: { [DATA_HASH]: "1bed8bcbcb4547ffe19a19cd47d9078e84aa6598266d86b99f992d64" },
      managedFields: [{ manager: "externalsecrets.external-secrets.io/app", operation: "Update" }],
    });
  });

  test("a takeover reads no store before it is due, and changes no data, label, UID or time", async () => {
    const t = await world.tenant();
    await t.generator("Password", "pw");
    const dataFrom = [generated("Password", "pw", { rewrite: [{ regexp: { source: "password", target: "made" } }] })];
    const { before, after, status } = await leaveAsUpstream(
      t,
      { dataFrom },
      { password: "older", made: "generated-long-ago" },
    );
    const { uid, labels, annotations, ownerReferences } = before.metadata;
    expect(after).toMatchObject({ data: before.data, metadata: { uid, labels, annotations, ownerReferences } });
    expect((await t.ready("app")).status).toMatchObject(status);
    expect((await t.audit(`secret/data/${t.key()}`)).filter(({ request }) => request.operation === "read")).toEqual([]);

    await t.patch("ExternalSecret", "app", {
      spec: { data: [entry("password", t.key()), entry("again", t.key(), "password")] },
    });
    await t.holds("app", { password: "newer", again: "newer", made: "generated-long-ago" });
  });

  test("a generated value that upstream left only inside a template's output survives an edit", async () => {
    const t = await world.tenant();
    await t.generator("UUID", "id");
    const template = (more) => ({ template: { data: { url: "pg://{{ .uuid }}", plain: "{{ .password }}", ...more } } });
    await leaveAsUpstream(
      t,
      { dataFrom: [generated("UUID", "id")], target: template({}) },
      { url: "pg://old", plain: "older" },
    );
    await t.patch("ExternalSecret", "app", { spec: { target: template({ fixed: "text" }) } });
    await t.holds("app", { url: "pg://old", plain: "newer", fixed: "text" });
    await t.ready("app");
    await t.patch("ExternalSecret", "app", { spec: { target: template({ url: "mysql://{{ .uuid }}" }) } });
    await t.failing("app", /this edit cannot be applied/);
    await t.patch("ExternalSecret", "app", { spec: { target: template({}) } });
    await t.ready("app");
    await t.patch("ExternalSecret", "app", { spec: { target: template({ id: "{{ .uuid }}" }) } });
    await t.failing("app", /only as a template rendered them/);
    await t.refresh("app");
    const { url, id } = await t.data("app");
    expect(url).toBe(`pg://${id}`);
  });

  test("after a takeover no edit issues a credential, until one is asked for", async () => {
    const [plain, templated] = [await world.tenant(), await world.tenant()];
    const dataFrom = [generated("VaultDynamicSecret", "token")];
    const template = (more) => ({ template: { data: { url: "x://{{ .client_token }}", ...more } } });
    for (const t of [plain, templated]) await tokenGenerator(t);
    await leaveAsUpstream(plain, { dataFrom }, { password: "older", client_token: "old", accessor: "old" });
    await leaveAsUpstream(templated, { dataFrom, target: template({}) }, { url: "x://old" });

    await plain.patch("ExternalSecret", "app", {
      metadata: { labels: { edited: "1" } },
      spec: { data: [entry("renamed", plain.key(), "password")] },
    });
    await plain.holds("app", { renamed: "newer", client_token: "old", accessor: "old" });
    await templated.patch("ExternalSecret", "app", { spec: { target: template({ plain: "{{ .password }}" }) } });
    await templated.holds("app", { url: "x://old", plain: "newer" });
    await templated.patch("ExternalSecret", "app", { spec: { target: template({ all: "{{ toJson . }}" }) } });
    await templated.failing("app", /this edit cannot be applied/);
    expect([await tokensIssued(plain), await tokensIssued(templated)]).toEqual([0, 0]);

    await templated.refresh("app");
    const { url, all } = await templated.data("app");
    expect([url, await tokensIssued(templated)]).toEqual([`x://${JSON.parse(all).client_token}`, 1]);
  });

  test.for([{ data: { privateKey: null } }, { stringData: { publicKey: "edited" } }])(
    "a taken-over key pair is replaced whole after %o",
    async (damage) => {
      const t = await world.tenant();
      await t.generator("SSHKey", "ssh", { keyType: "ed25519" });
      await leaveAsUpstream(
        t,
        { dataFrom: [generated("SSHKey", "ssh")] },
        { password: "older", privateKey: "old", publicKey: "old" },
      );
      await t.patch("Secret", "app", damage);
      await t.holds("app", {
        password: "newer",
        privateKey: expect.stringContaining("OPENSSH"),
        publicKey: expect.stringMatching(/^ssh-/),
      });
      const { privateKey, publicKey } = await t.data("app");
      const file = Buffer.from(privateKey.replace(/-.*-/g, ""), "base64");
      expect(file.includes(Buffer.from(publicKey.split(" ")[1], "base64"))).toBe(true);
    },
  );

  test("after a takeover, damage to a fetched key replaces no key pair and no credential", async () => {
    const [pair, credential] = [await world.tenant(), await world.tenant()];
    await pair.generator("SSHKey", "ssh", { keyType: "ed25519" });
    await tokenGenerator(credential);
    for (const [t, source, data] of [
      [pair, generated("SSHKey", "ssh"), { privateKey: "old", publicKey: "old" }],
      [credential, generated("VaultDynamicSecret", "token"), { client_token: "old" }],
    ]) {
      await leaveAsUpstream(t, { dataFrom: [source] }, { password: "older", ...data });
      await t.patch("Secret", "app", { stringData: { password: "typo" } });
      await t.holds("app", { password: "newer", ...data });
    }
  });

  test("a removed extract leaves a Secret whose credential was taken over", async () => {
    const t = await world.tenant();
    await tokenGenerator(t);
    await t.put("more", { admin: "x" });
    const token = generated("VaultDynamicSecret", "token");
    const dataFrom = [{ extract: { key: t.key("more") } }, token];
    await leaveAsUpstream(t, { dataFrom }, { password: "older", admin: "x", client_token: "old" });
    await t.patch("ExternalSecret", "app", { spec: { dataFrom: [token] } });
    await t.holds("app", { password: "newer", client_token: "old" });
  });

  test("a taken-over template's output that is damaged, or whose input has changed, is not Ready", async () => {
    const t = await world.tenant();
    await t.generator("UUID", "id");
    const target = { template: { data: { url: "pg://{{ .uuid }}:{{ .password }}" } } };
    const spec = { refreshPolicy: "OnChange", dataFrom: [generated("UUID", "id")], target };
    await leaveAsUpstream(t, spec, { url: "pg://old:newer" });
    await t.patch("Secret", "app", { stringData: { url: "garbage" } });
    await t.failing("app", /cannot be changed or repaired/);
    await t.patch("Secret", "app", { stringData: { url: "pg://old:newer" } });
    await t.ready("app");

    await t.put("app", { password: "newest" });
    await t.patch("ExternalSecret", "app", { metadata: { labels: { edited: "1" } } });
    await t.failing("app", /cannot be changed or repaired/);
    await t.refresh("app");
    expect((await t.data("app")).url).toMatch(/^pg:..[-0-9a-f]{36}:newest$/);
  });

  test("under Merge, the keys that upstream wrote count as ours", async () => {
    const t = await world.tenant();
    await leaveAsUpstream(t, { target: { creationPolicy: "Merge" } }, { password: "older" }, { owned: false });
    await t.patch("Secret", "app", { stringData: { foreign: "x" } });
    await t.patch("ExternalSecret", "app", { spec: { data: [entry("renamed", t.key(), "password")] } });
    await t.holds("app", { foreign: "x", renamed: "newer" });
  });

  test("upstream's finalizer is honoured and released, and others are left", async () => {
    const t = await world.tenant();
    await leaveAsUpstream(
      t,
      { target: { deletionPolicy: "Delete" } },
      { password: "older" },
      { finalizers: [FINALIZER, "example.com/other"] },
    );
    await t.remove("ExternalSecret", "app");
    await eventually(async () =>
      expect((await t.get("ExternalSecret", "app")).metadata.finalizers).toEqual(["example.com/other"]),
    );
    expect(await t.data("app")).toBeUndefined();
  });

  test("upstream's finalizers on a ClusterExternalSecret and on Namespaces are released", async () => {
    const t = await world.tenant();
    const finalizer = (name) => `externalsecrets.external-secrets.io/ces-${name}`;
    await t.patch("Namespace", t.ns, { metadata: { finalizers: [finalizer(t.ns), finalizer("leaked")] } });
    const spec = { externalSecretSpec: { secretStoreRef: { name: "vault" }, data: [entry("password", t.key())] } };
    await t.object(API, "ClusterExternalSecret", t.ns, spec, {
      finalizers: ["externalsecrets.external-secrets.io/clusterexternalsecret-cleanup"],
    });
    await t.settled();
    await t.remove("ClusterExternalSecret", t.ns);
    await t.gone("ClusterExternalSecret", t.ns);
    expect((await t.get("Namespace", t.ns)).metadata.finalizers).toEqual([finalizer("leaked")]);
    await t.remove("Namespace", t.ns);
    await eventually(async () => expect((await t.get("Namespace", t.ns))?.metadata.finalizers).toBeUndefined());
  });
}
