import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sealValue } from "../../src/features/sealed/cipher.ts";
import { hintFor, writeHints } from "../../src/features/sealed/hints.ts";
import { readKeySecret } from "../../src/features/sealed/key-secret.ts";
import { newKeySecret } from "../../src/features/sealed/new-key.ts";
import {
  base64Of,
  differs,
  extension,
  gone,
  secretWith,
  eventually,
  onPeer,
  output,
  pathWith,
  run,
  startCluster,
  textOf,
  onBothCrds,
} from "../support/index.ts";
import { certificateOf, KEY_LABEL, ourText, PREFIX, sealedSecret, soon, startController, synced } from "./sealing.ts";

const MANAGED = { [`${PREFIX}managed`]: "true" };
const PATCH = { [`${PREFIX}patch`]: "true" };
const SKIP_OWNER = { [`${PREFIX}skip-set-owner-references`]: "true" };

onBothCrds((crds) => {
  let cluster, operator, certificate;
  beforeAll(async () => {
    cluster = await startCluster({ crds });
    operator = await startController(cluster);
    certificate = await certificateOf(operator);
  });
  afterAll(() => cluster?.stop());

  const apply = (...args) => cluster.apply(sealedSecret(certificate, ...args));
  const secret = (namespace, values, metadata = {}) =>
    cluster.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name: "db", ...metadata },
      data: base64Of(values),
    });
  /** Applies a SealedSecret named "db", and resolves to its Secret as it is once the status has this value. */
  async function settle(namespace, values, options?, status = "True") {
    await apply(namespace, "db", values, options);
    await synced(cluster, namespace, "db", status);
    return cluster.get("Secret", namespace, "db");
  }
  async function owner(namespace, name) {
    const { metadata } = await cluster.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name } });
    return { apiVersion: "v1", kind: "ConfigMap", name, uid: metadata.uid, controller: true };
  }

  test.concurrent(
    "kubectl | kubeseal | kubectl gives a Secret, and a status that kubectl and Flux can read",
    async () => {
      const namespace = await cluster.namespace();
      const script = `set -eo pipefail
      kubectl create secret generic db -n ${namespace} --from-literal=password=hunter2 --dry-run=client -o yaml |
        kubeseal --cert ${operator.url}/v1/cert.pem --scope strict --format yaml | kubectl apply -f -
      kubectl wait -n ${namespace} --for=condition=${onPeer ? "Synced" : "Ready"} sealedsecret/db --timeout=30s`;
      await output(
        run("bash", ["-c", script], { env: { ...cluster.env, PATH: await pathWith("kubectl", "kubeseal") } }),
      );

      await secretWith(cluster, namespace, "db", { password: "hunter2" });
      const time = expect.stringMatching(/^2\d{3}-.*Z$/);
      expect((await cluster.get("SealedSecret", namespace, "db")).status).toEqual({
        observedGeneration: 1,
        conditions: [
          { type: "Synced", status: "True", lastTransitionTime: time, lastUpdateTime: time },
          { type: "Ready", status: "True", reason: "Unsealed", lastTransitionTime: time, lastUpdateTime: time },
        ].slice(0, onPeer ? 1 : 2),
      });
      expect(await cluster.kubectl(["get", "sealedsecrets", "-n", namespace])).toMatch(
        /^NAME +STATUS +SYNCED +AGE\ndb +True +\d+s\n$/,
      );
      await eventually(async () =>
        expect(await cluster.events(namespace, "db")).toMatchObject([{ type: "Normal", reason: "Unsealed" }]),
      );
    },
  );

  test.concurrent("a new value moves lastUpdateTime, and not lastTransitionTime", async () => {
    const namespace = await cluster.namespace();
    await apply(namespace, "db", { a: "1" });
    const before = await synced(cluster, namespace, "db", "True");
    // Times are in whole seconds.
    await eventually(() => Date.now() > Date.parse(before.lastUpdateTime) + 1000);
    await apply(namespace, "db", { a: "2" });
    const after = await synced(cluster, namespace, "db", "True");
    expect(after.lastTransitionTime).toBe(before.lastTransitionTime);
    expect(Date.parse(after.lastUpdateTime)).toBeGreaterThan(Date.parse(before.lastUpdateTime));
  });

  test.concurrent.each(["namespace-wide", "cluster-wide"])(
    "what kubeseal seals %s opens under another name",
    async (scope) => {
      const namespace = await cluster.namespace();
      const file = join(cluster.folder, `${scope}.pem`);
      await writeFile(file, certificate);
      const metadata = { name: "first", namespace: scope === "cluster-wide" ? "elsewhere" : namespace };
      const input = JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata, stringData: { a: "1" } });
      const sealed = JSON.parse(await output(run("kubeseal", ["--cert", file, "--scope", scope], { input })));
      await cluster.create({ ...sealed, metadata: { ...sealed.metadata, namespace, name: "second" } });
      await secretWith(cluster, namespace, "second", { a: "1" });
    },
  );

  test.concurrent("binary values, empty values and keys named like JavaScript's own arrive whole", async () => {
    const namespace = await cluster.namespace();
    const values = Object.fromEntries([
      ["bytes", Buffer.from([0, 255, 254, 10, 128])],
      ["empty", ""],
      ["__proto__", "p"],
      ["constructor", "c"],
    ]);
    await apply(namespace, "db", values);
    await synced(cluster, namespace, "db", "True");
    const { data } = await cluster.get("Secret", namespace, "db");
    expect(Object.entries(data).sort()).toEqual(Object.entries(base64Of(values)).sort());
  });

  test.concurrent("the template gives metadata and type, and takes the metadata away again", async () => {
    const namespace = await cluster.namespace();
    const metadata = { name: "ignored", namespace: "default", labels: { app: "db" }, annotations: { note: "x" } };
    await apply(namespace, "db", { username: "u" }, { template: { metadata, type: "kubernetes.io/basic-auth" } });
    expect(await secretWith(cluster, namespace, "db", { username: "u" })).toMatchObject({
      type: "kubernetes.io/basic-auth",
      metadata: {
        labels: { app: "db" },
        annotations: { note: "x" },
        ownerReferences: [{ kind: "SealedSecret", name: "db", controller: true }],
      },
    });
    await apply(namespace, "db", { username: "v" }, { template: { type: "kubernetes.io/basic-auth" } });
    const after = await secretWith(cluster, namespace, "db", { username: "v" });
    expect([after.metadata.labels, after.metadata.annotations?.note]).toEqual([undefined, undefined]);
  });

  test.concurrent("a type that the template drops goes back to Opaque", differs("sealed-type-change"), async () => {
    const namespace = await cluster.namespace();
    await settle(namespace, { username: "u" }, { template: { type: "kubernetes.io/basic-auth" } });
    await apply(namespace, "db", { other: "o" });
    await synced(cluster, namespace, "db", expect.any(String));
    expect(await cluster.get("Secret", namespace, "db")).toMatchObject({
      type: "Opaque",
      data: base64Of({ other: "o" }),
    });
  });

  test.concurrent("a template makes further keys from the decrypted values", async () => {
    const data = { url: "db://{{ .user | upper }}:{{ .password | b64enc }}", absent: "{{ .nothing }}" };
    const made = await settle(await cluster.namespace(), { user: "u", password: "p" }, { template: { data } });
    expect(textOf(made)).toEqual({ user: "u", password: "p", url: "db://U:cA==", absent: "<no value>" });
  });

  test.concurrent("a decrypted key beats a template of its name", differs("sealed-name-in-both", "0.36"), async () => {
    const template = { data: { url: "db://{{ .url }}" } };
    expect(textOf(await settle(await cluster.namespace(), { url: "u" }, { template }))).toEqual({ url: "u" });
  });

  test.concurrent(
    "a template can read the text of another",
    differs("sealed-template-reads-template", "0.36"),
    async () => {
      const template = { data: { host: "db", url: "{{ .host }}" } };
      expect(textOf(await settle(await cluster.namespace(), { a: "1" }, { template })).url).toBe("db");
    },
  );

  test.concurrent("an edit keeps what others added to the Secret", differs("sealed-keeps-foreign"), async () => {
    const namespace = await cluster.namespace();
    await settle(namespace, { a: "1" });
    const theirs = { data: base64Of({ theirs: "t" }), metadata: { labels: { theirs: "t" } } };
    await cluster.patch("Secret", namespace, "db", theirs);
    expect(await settle(namespace, { a: "2" })).toMatchObject(theirs);
  });

  test.concurrent("a deleted Secret comes back", async () => {
    const namespace = await cluster.namespace();
    await settle(namespace, { a: "1" });
    await cluster.delete("Secret", namespace, "db");
    await secretWith(cluster, namespace, "db", { a: "1" });
  });

  test.concurrent("an edited Secret is put back at once", differs("sealed-heals"), async () => {
    const namespace = await cluster.namespace();
    await settle(namespace, { a: "1" });
    await cluster.patch("Secret", namespace, "db", { data: base64Of({ a: "edited" }) });
    await eventually(
      async () => expect(textOf(await cluster.get("Secret", namespace, "db"))).toEqual({ a: "1" }),
      soon,
    );
  });

  test.concurrent("managed hands a Secret over, and counts only on the live Secret", async () => {
    const namespace = await cluster.namespace();
    const { metadata } = await secret(namespace, { old: "x" }, { labels: { stale: "1" } });
    await apply(
      namespace,
      "db",
      { a: "1" },
      { template: { metadata: { annotations: { [`${PREFIX}managed`]: "true" } } } },
    );
    const { message } = await synced(
      cluster,
      namespace,
      "db",
      "False",
      /already exists and is not managed by SealedSecret/,
    );
    if (onPeer) {
      // Its message has no command, and it looks again only after an edit.
      await cluster.patch("Secret", namespace, "db", { metadata: { annotations: MANAGED } });
      await apply(namespace, "db", { a: "1" });
    } else await cluster.kubectl(message.split("kubectl ")[1].split(" "));
    const adopted = await secretWith(cluster, namespace, "db", { a: "1" });
    expect(adopted.metadata).toMatchObject({ uid: metadata.uid, ownerReferences: [{ kind: "SealedSecret" }] });
    expect(adopted.metadata.labels).toBeUndefined();
  });

  test.concurrent(
    "the name of someone else's deleted Secret is taken, after time for them to replace it",
    differs("sealed-heals"),
    async () => {
      const namespace = await cluster.namespace();
      await secret(namespace, { theirs: "1" });
      await settle(namespace, { a: "1" }, {}, "False");
      // Sealed Secrets gives up after five quick retries.
      if (onPeer) await eventually(() => new RegExp(`giving up.*${namespace}`).test(operator.logs()));
      const deletedAt = Date.now();
      await cluster.delete("Secret", namespace, "db");
      await eventually(
        async () => expect(textOf(await cluster.get("Secret", namespace, "db"))).toEqual({ a: "1" }),
        soon,
      );
      const isCreation = ({ verb, resource, code }) => verb === "create" && resource === "secrets" && code === 201;
      const { at } = await eventually(async () => (await cluster.writes(namespace)).find(isCreation) ?? false);
      expect(at - deletedAt).toBeGreaterThan(900);
    },
  );

  test.concurrent("managed is used up by the adoption, and the Secret is still served", async () => {
    const namespace = await cluster.namespace();
    const { metadata } = await secret(namespace, { old: "x" }, { annotations: { ...MANAGED, stale: "1" } });
    const adopted = await settle(namespace, { a: "1" });
    expect(Object.keys(adopted.metadata.annotations ?? {})).toEqual(onPeer ? [] : ["sealwright.dev/record"]);
    expect(await settle(namespace, { a: "2" })).toMatchObject({
      data: base64Of({ a: "2" }),
      metadata: { uid: metadata.uid },
    });
  });

  test.concurrent(
    "managed does not take a Secret from its controller",
    differs("sealed-other-controller"),
    async () => {
      const namespace = await cluster.namespace();
      const ownerReferences = [await owner(namespace, "theirs")];
      const before = await secret(namespace, { theirs: "t" }, { annotations: MANAGED, ownerReferences });
      await apply(namespace, "db", { a: "1" });
      await synced(cluster, namespace, "db", expect.any(String), ourText(/ConfigMap\/theirs holds it/));
      expect(await cluster.get("Secret", namespace, "db")).toEqual(before);
    },
  );

  test.concurrent.each([false, true])("patch merges, and owns only if managed (%s)", async (managed) => {
    const namespace = await cluster.namespace();
    const annotations = { [`${PREFIX}patch`]: "true", [`${PREFIX}managed`]: String(managed) };
    await secret(namespace, { theirs: "t" }, { annotations, labels: { kept: "1" } });
    await apply(namespace, "db", { a: "1" });
    await secretWith(cluster, namespace, "db", { theirs: "t", a: "1" });
    await apply(namespace, "db", { a: "2" });
    const { metadata } = await secretWith(cluster, namespace, "db", { theirs: "t", a: "2" });
    expect([metadata.labels, metadata.ownerReferences?.length ?? 0]).toEqual([{ kept: "1" }, managed ? 1 : 0]);
  });

  test.concurrent.for([{}, MANAGED])(
    "patch removes the keys that it no longer has, and no others (%j)",
    differs("sealed-patch-removes-keys"),
    async (more) => {
      const namespace = await cluster.namespace();
      await secret(namespace, { theirs: "t" }, { annotations: { ...PATCH, ...more } });
      await settle(namespace, { a: "1" });
      expect(textOf(await settle(namespace, { b: "2" }))).toEqual({ theirs: "t", b: "2" });
    },
  );

  test.concurrent(
    "a patched Secret that its owner deletes is left for that owner to make again",
    differs("sealed-patch-never-creates"),
    async () => {
      const namespace = await cluster.namespace();
      const annotations = { [`${PREFIX}patch`]: "true" };
      await secret(namespace, { theirs: "t" }, { annotations });
      await apply(namespace, "db", { a: "1" }, { template: { metadata: { annotations } } });
      await synced(cluster, namespace, "db", "True");
      await cluster.delete("Secret", namespace, "db");
      if (!onPeer) await synced(cluster, namespace, "db", "False", /left for its owner/);
      await apply(namespace, "db", { a: "2" }, { template: { metadata: { annotations } } });
      await synced(cluster, namespace, "db", expect.any(String));
      expect(await cluster.get("Secret", namespace, "db")).toBeUndefined();
      await synced(cluster, namespace, "db", "False", /left for its owner/);
      await secret(namespace, { theirs: "again" }, { annotations });
      const { metadata } = await secretWith(cluster, namespace, "db", { theirs: "again", a: "2" });
      expect(metadata.ownerReferences).toBeUndefined();
    },
  );

  test.concurrent(
    "a Secret that comes to say patch without managed loses our owner reference, and still heals",
    differs("sealed-patch-unowned"),
    async () => {
      const namespace = await cluster.namespace();
      await apply(namespace, "db", { a: "1" });
      expect((await secretWith(cluster, namespace, "db", { a: "1" })).metadata.ownerReferences).toHaveLength(1);
      await cluster.patch("Secret", namespace, "db", { metadata: { annotations: { [`${PREFIX}patch`]: "true" } } });
      await eventually(
        async () => expect((await cluster.get("Secret", namespace, "db")).metadata.ownerReferences).toBeUndefined(),
        soon,
      );
      await cluster.delete("Secret", namespace, "db");
      await secretWith(cluster, namespace, "db", { a: "1" });
    },
  );

  test.concurrent(
    "a Secret made from a template that says patch has no owner",
    differs("sealed-patch-unowned"),
    async () => {
      const made = await settle(
        await cluster.namespace(),
        { a: "1" },
        { template: { metadata: { annotations: PATCH } } },
      );
      expect(made.metadata.ownerReferences).toBeUndefined();
    },
  );

  test.concurrent("a template that adds managed to a patched Secret owns it at once, not at a restart", async () => {
    const namespace = await cluster.namespace();
    await secret(namespace, { theirs: "t" }, { annotations: { [`${PREFIX}patch`]: "true" } });
    await apply(
      namespace,
      "db",
      { a: "1" },
      { template: { metadata: { annotations: { [`${PREFIX}managed`]: "true" } } } },
    );
    const { metadata } = await secretWith(cluster, namespace, "db", { theirs: "t", a: "1" });
    expect(metadata.ownerReferences).toMatchObject([{ kind: "SealedSecret" }]);
  });

  test.concurrent(
    "skip-set-owner-references works alone, through later changes",
    differs("sealed-skip-owner-alone"),
    async () => {
      const namespace = await cluster.namespace();
      for (const a of ["1", "2"]) {
        const made = await settle(
          namespace,
          { a },
          { template: { metadata: { annotations: SKIP_OWNER } } },
          expect.any(String),
        );
        expect([textOf(made), made.metadata.ownerReferences]).toEqual([{ a }, undefined]);
      }
    },
  );

  test.concurrent("so it does after an adoption has used up managed", differs("sealed-skip-owner-alone"), async () => {
    const namespace = await cluster.namespace();
    await secret(namespace, { old: "x" }, { annotations: MANAGED });
    for (const a of ["1", "2"]) {
      const made = await settle(
        namespace,
        { a },
        { template: { metadata: { annotations: SKIP_OWNER } } },
        expect.any(String),
      );
      expect([textOf(made), made.metadata.annotations[`${PREFIX}managed`]]).toEqual([{ a }, undefined]);
    }
  });

  test.concurrent("the template's owners count only with skip-set-owner-references", async () => {
    const namespace = await cluster.namespace();
    const template = { metadata: { ownerReferences: [await owner(namespace, "app")] } };
    expect((await settle(namespace, { a: "1" }, { template })).metadata.ownerReferences).toMatchObject([
      { kind: "SealedSecret" },
    ]);
  });

  test.concurrent("a new Secret gets the template's owners, and keeps them through an edit", async () => {
    const namespace = await cluster.namespace();
    const [first, second] = [await owner(namespace, "first"), await owner(namespace, "second")];
    for (const each of [first, second]) {
      const template = { metadata: { annotations: SKIP_OWNER, ownerReferences: [each] } };
      // Sealed Secrets makes the Secret, and then reports that it is not its own.
      const status = onPeer ? "False" : expect.any(String);
      expect((await settle(namespace, { a: "1" }, { template }, status)).metadata.ownerReferences).toEqual([first]);
    }
  });

  test.concurrent("a Secret that went with its template's owner is not made again and again", extension, async () => {
    const namespace = await cluster.namespace();
    const template = { metadata: { annotations: SKIP_OWNER, ownerReferences: [await owner(namespace, "app")] } };
    for (const a of ["1", "2"]) expect(textOf(await settle(namespace, { a }, { template }))).toEqual({ a });
    await cluster.delete("ConfigMap", namespace, "app");
    await synced(cluster, namespace, "db", "False", /an owner that the template names/);
    await gone(cluster, "Secret", namespace, "db");
    expect(textOf(await settle(namespace, { a: "3" }))).toEqual({ a: "3" });
  });

  test.concurrent("with managed too, the Secret's owners follow the template's", async () => {
    const namespace = await cluster.namespace();
    for (const ownerReferences of [[await owner(namespace, "first")], [await owner(namespace, "second")], undefined]) {
      const template = { metadata: { annotations: { ...SKIP_OWNER, ...MANAGED }, ownerReferences } };
      expect((await settle(namespace, { a: "1" }, { template })).metadata.ownerReferences).toEqual(ownerReferences);
    }
  });

  test.concurrent("a repair gives a Secret no owner, since that may be gone by now", extension, async () => {
    const namespace = await cluster.namespace();
    const ownerReferences = [await owner(namespace, "app")];
    await settle(
      namespace,
      { a: "1" },
      { template: { metadata: { annotations: { ...SKIP_OWNER, ...MANAGED }, ownerReferences } } },
    );
    await cluster.patch("Secret", namespace, "db", {
      data: base64Of({ a: "edited" }),
      metadata: { ownerReferences: null },
    });
    expect((await secretWith(cluster, namespace, "db", { a: "1" })).metadata.ownerReferences).toBeUndefined();
  });

  test.concurrent("an owner with no uid is refused", async () => {
    const namespace = await cluster.namespace();
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "app" }];
    await apply(namespace, "db", { a: "1" }, { template: { metadata: { annotations: SKIP_OWNER, ownerReferences } } });
    await synced(cluster, namespace, "db", "False", /ownerReferences.*uid/);
    expect(await cluster.get("Secret", namespace, "db")).toBeUndefined();
  });

  test.concurrent("a Secret that Sealed Secrets made is taken over with its UID and labels", extension, async () => {
    const namespace = await cluster.namespace();
    const paused = { annotations: { "sealwright.dev/paused": "true" } };
    const { apiVersion, kind, metadata } = await apply(namespace, "db", { a: "1" }, paused);
    const ownerReferences = [{ apiVersion, kind, name: "db", uid: metadata.uid, controller: true }];
    const before = await secret(namespace, { a: "1" }, { ownerReferences, labels: { argo: "x" } });
    await cluster.patch(kind, namespace, "db", { metadata: { annotations: null } });
    await synced(cluster, namespace, "db", "True");
    expect(await cluster.get("Secret", namespace, "db")).toMatchObject({
      data: before.data,
      metadata: { uid: before.metadata.uid, labels: { argo: "x" } },
    });
  });

  test.concurrent("the deprecated spec.data holds a whole Secret, and is an error beside encryptedData", async () => {
    const namespace = await cluster.namespace();
    const whole = JSON.stringify({
      kind: "Secret",
      metadata: { name: "other", labels: { a: "b" } },
      data: base64Of({ a: "1" }),
      type: "example/type",
    });
    const object = sealedSecret(certificate, namespace, "db", { whole });
    await cluster.apply({ ...object, spec: { data: object.spec.encryptedData.whole, encryptedData: {} } });
    expect(await secretWith(cluster, namespace, "db", { a: "1" })).toMatchObject({
      type: "example/type",
      metadata: { labels: { a: "b" } },
    });
    await cluster.apply({ ...object, spec: { ...object.spec, data: object.spec.encryptedData.whole } });
    await synced(cluster, namespace, "db", "False", ourText(/spec.data cannot be used beside spec.encryptedData/));
  });

  const cut = (text) => Buffer.from(text, "base64").subarray(0, -1).toString("base64");
  test.concurrent.each([
    [
      "another namespace",
      { label: "staging/db", template: { metadata: { namespace: "staging" } } },
      /for namespace "staging", not "test-\w+"\. Seal it again with -n test-/,
    ],
    [
      "another name",
      { label: "NS/old", template: { metadata: { name: "old" } } },
      /for name "old", not "db"\. Seal it again with --name db/,
    ],
    ["another scope", { label: "" }, /with scope cluster-wide, not strict/],
    [
      "a scope that only the template claims",
      { label: "", template: { metadata: { annotations: { [`${PREFIX}cluster-wide`]: "true" } } } },
      /scope cluster-wide/,
    ],
    ["a lost last byte", { spoil: cut }, /damaged or cut short/],
    ["a lost half", { spoil: (text) => text.slice(0, 101) }, /damaged or cut short/],
    ["a stray character", { spoil: (text) => `!${text}` }, /not valid base64/],
  ])("a value with %s is named, with the cause", async (_what, { label, template, spoil = (text) => text }, cause) => {
    const namespace = await cluster.namespace();
    const object = sealedSecret(certificate, namespace, "db", { good: "1" }, { template });
    const bad = sealedSecret(
      certificate,
      namespace,
      "db",
      { password: "2" },
      { label: label?.replace("NS", namespace) },
    );
    object.spec.encryptedData.password = spoil(bad.spec.encryptedData.password);
    await cluster.apply(object);
    const { message } = await synced(cluster, namespace, "db", "False", /\(password\)/);
    expect(message).toMatch(ourText(/^no key could decrypt secret \(password\): /));
    expect(message).toMatch(ourText(cause));
    expect(await cluster.get("Secret", namespace, "db")).toBeUndefined();
    await eventually(async () =>
      expect(await cluster.events(namespace, "db")).toMatchObject([
        { type: "Warning", reason: "ErrUnsealFailed", message: onPeer ? `Failed to unseal: ${message}` : message },
      ]),
    );
  });

  test.concurrent("a hint explains a missing key, and a false one does no harm", extension, async () => {
    const namespace = await cluster.namespace();
    const stranger = readKeySecret(await newKeySecret({ bits: 2048, validForMs: 1000 }, "k", {}));
    const object = sealedSecret(certificate, namespace, "db", { a: "1" });
    const applyHinted = () => {
      const hints = new Map([
        ["a", hintFor(stranger.privateKey.fingerprint, "wrong/label", object.spec.encryptedData.a)],
      ]);
      return cluster.apply({
        ...object,
        metadata: { ...object.metadata, annotations: { "sealwright.dev/sealed-with": writeHints(hints) } },
      });
    };
    await applyHinted();
    await secretWith(cluster, namespace, "db", { a: "1" });
    object.spec.encryptedData.a = sealValue(stranger.publicKey, `${namespace}/db`, Buffer.from("2"));
    await applyHinted();
    const { message } = await synced(cluster, namespace, "db", "False", /a key that this cluster lacks/);
    expect(message).toContain(stranger.privateKey.fingerprint);
  });

  test.concurrent(
    "a SealedSecret cannot take a sealing key, even one marked as managed, nor forge a journal",
    differs("sealed-key-material"),
    async () => {
      const [{ metadata }] = await cluster.list("Secret", "kube-system", { labelSelector: KEY_LABEL });
      const before = await cluster.patch("Secret", "kube-system", metadata.name, {
        metadata: { annotations: { [`${PREFIX}managed`]: "true" } },
      });
      for (const name of [metadata.name, "sealwright-journal-0"]) {
        await apply("kube-system", name, { a: "1" });
        const { status } = await synced(cluster, "kube-system", name, expect.any(String), ourText(/key material/));
        expect(status).toBe("False");
      }
      expect(await cluster.get("Secret", "kube-system", metadata.name)).toEqual(before);
    },
  );
});
