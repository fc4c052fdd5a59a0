// What a SopsSecret becomes. With PEER, sops-secrets-operator itself judges these expectations.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  base64Of,
  differs,
  eventually,
  extension,
  gone,
  onPeer,
  secretWith,
  startCluster,
  startOperator,
  startPeer,
  textOf,
} from "../support/index.ts";
import { AGE, ageKey, encryptText, sopsSecret } from "./objects.ts";

const A = { a: "1" };
const yaml = (namespace, templates) =>
  `apiVersion: isindir.github.com/v1alpha3\nkind: SopsSecret\nmetadata: {name: app, namespace: ${namespace}}\nspec:\n  secretTemplates:\n${templates}`;

function suite(crds) {
  let cluster, quantum;
  beforeAll(async () => {
    [cluster, quantum] = await Promise.all([startCluster({ crds, features: ["sops"] }), ageKey("-pq")]);
    const env = { SOPS_AGE_KEY: `${AGE.identity}\n${quantum.identity}` };
    await (onPeer ? startPeer(cluster, { env }) : startOperator(cluster, { args: ["--features=sops"], env }));
  });
  afterAll(() => cluster?.stop());

  async function stage() {
    const namespace = await cluster.namespace();
    const make = (templates, options?) => sopsSecret({ namespace, name: "app" }, templates, options);
    return {
      namespace,
      make,
      declare: async (templates, options?) => cluster.apply(await make(templates, options)),
      applyYaml: async (templates) => {
        const input = await encryptText(yaml(namespace, templates), [
          "--age",
          AGE.recipient,
          "--encrypted-suffix",
          "Templates",
        ]);
        await cluster.kubectl(["apply", "-f", "-"], { input });
      },
      holds: (name, values) => secretWith(cluster, namespace, name, values),
      read: (name) => cluster.get("Secret", namespace, name),
      plant: (name, metadata = {}) =>
        cluster.create({
          apiVersion: "v1",
          kind: "Secret",
          metadata: { namespace, name, ...metadata },
          stringData: { theirs: "t" },
        }),
      says: (message) =>
        eventually(async () =>
          expect((await cluster.get("SopsSecret", namespace, "app")).status?.message).toMatch(message),
        ),
    };
  }
  const failure = (ours) => (onPeer ? /error/ : ours);

  test("the suite runs on the CRD that it names", async () => {
    const { metadata } = await cluster.get("CustomResourceDefinition", "", "sopssecrets.isindir.github.com");
    const hint = "put sops-secrets-operator's CRD in UPSTREAM_CRDS or UPSTREAM_OPT_IN_CRDS";
    expect("sealwright.dev/schema" in metadata.annotations, hint).toBe(crds === "ours");
  });

  test.concurrent("each template makes a Secret, in which data wins over stringData", async () => {
    const it = await stage();
    const marks = { labels: { team: "a" }, annotations: { note: "é" } };
    const owner = await it.declare([
      {
        name: "one",
        ...marks,
        stringData: { both: "text", empty: "", lines: "a\nb\n", form: "{{ .x }}" },
        data: { both: btoa("data"), raw: "/wD+" },
      },
      { name: "two", type: "kubernetes.io/basic-auth", stringData: { username: "u" } },
      { name: "none" },
    ]);
    await it.says(/^Healthy$/);
    const one = await it.read("one");
    expect(one.data).toEqual({
      ...base64Of({ both: "data", empty: "", lines: "a\nb\n", form: "{{ .x }}" }),
      raw: "/wD+",
    });
    expect(one).toMatchObject({ type: "Opaque", metadata: marks });
    expect(one.metadata.ownerReferences).toEqual([
      {
        apiVersion: owner.apiVersion,
        kind: "SopsSecret",
        name: "app",
        uid: owner.metadata.uid,
        controller: true,
        blockOwnerDeletion: true,
      },
    ]);
    expect([(await it.read("two")).type, textOf(await it.read("none"))]).toEqual(["kubernetes.io/basic-auth", {}]);
  });

  test.concurrent("a YAML file with comments and an unquoted date opens after kubectl apply", async () => {
    const it = await stage();
    await it.applyYaml(
      "    - name: db\n      stringData:\n        # note\n        a: yes # more\n        day: 2024-01-02\n        none:\n",
    );
    await it.holds("db", { a: "yes", day: "2024-01-02T00:00:00Z" });
  });

  test.concurrent("a post-quantum key opens a file, and a recipient's label decides nothing", async () => {
    const it = await stage();
    const object = await it.make([{ name: "db", stringData: A }], { keys: ["--age", quantum.recipient] });
    object.sops.age[0].recipient = AGE.recipient;
    await cluster.apply(object);
    await it.holds("db", A);
  });

  test.concurrent("outside the rule a value is literal, even if it looks like ciphertext", async () => {
    const it = await stage();
    const like = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]";
    await it.declare([{ name: "db", stringData: { password: "p", like } }], {
      rule: ["--encrypted-regex", "^password$"],
    });
    await it.holds("db", { password: "p", like });
  });

  test.concurrent("a Secret goes with its template, and no other Secret does", async () => {
    const it = await stage();
    const stranger = await it.plant("stranger");
    await it.declare(["kept", "old"].map((name) => ({ name, stringData: A })));
    const [kept] = [await it.holds("kept", A), await it.holds("old", A)];
    await it.declare(["new", "kept"].map((name) => ({ name, stringData: A })));
    await gone(cluster, "Secret", it.namespace, "old");
    await it.holds("new", A);
    expect([(await it.read("kept")).metadata.uid, await it.read("stranger")]).toEqual([kept.metadata.uid, stranger]);
  });

  test.concurrent("of two templates with one name, the later counts", async () => {
    const it = await stage();
    await it.declare(["1", "2"].map((a) => ({ name: "db", stringData: { a } })));
    await it.holds("db", { a: "2" });
  });

  test.concurrent.for([
    ["a plain value", (template) => (template.stringData.b = "plain"), /stringData\.b is not encrypted/],
    ["a cut-off value", ({ stringData }) => (stringData.a = stringData.a.slice(0, -30)), /stringData\.a is cut short/],
    ["a value under another key", ({ stringData }) => (stringData.b = stringData.a), /stringData\.b does not decrypt/],
  ])("%s changes and deletes nothing", async ([, spoil, message]) => {
    const it = await stage();
    await it.declare([{ name: "db", stringData: A }]);
    await it.holds("db", A);
    const object = await it.make([{ name: "renamed", stringData: A }]);
    spoil(object.spec.secretTemplates[0]);
    await cluster.apply(object);
    await it.says(failure(message));
    expect([textOf(await it.read("db")), await it.read("renamed")]).toEqual([A, undefined]);
  });

  test.concurrent.for([
    ["an unquoted number", "{name: db, stringData: {port: 5432}}", /stringData\.port was written without quotes/],
    ["data that is not base64", "{name: db, data: {a: '!'}}", /data\.a is not base64/],
    ["a name that no Secret can have", "{name: ../Db}", /secretTemplates\.0\.name is not a name/],
  ])("%s is refused", async ([, template, message]) => {
    const it = await stage();
    await it.applyYaml(`    - ${template}\n`);
    await it.says(onPeer ? /error/i : message);
    expect(await cluster.list("Secret", it.namespace)).toEqual([]);
  });

  test.concurrent("while it is suspended nothing is written", async () => {
    const it = await stage();
    await it.declare([{ name: "db", stringData: A }]);
    await it.holds("db", A);
    await it.declare([{ name: "other", stringData: A }], { spec: { suspend: true } });
    await it.says(/^Reconciliation is suspended$/);
    expect([textOf(await it.read("db")), await it.read("other")]).toEqual([A, undefined]);
    await cluster.patch("SopsSecret", it.namespace, "app", { spec: { suspend: false } });
    await it.holds("other", A);
  });

  test.concurrent.for([
    ["sopssecret/managed", { "sopssecret/managed": "true" }, {}],
    ["enforceOwnership", {}, { enforceOwnership: true }],
  ])("%s takes a Secret over, and replaces its labels and annotations", async ([, annotations, spec]) => {
    const it = await stage();
    const { metadata } = await it.plant("db", { labels: { old: "l" }, annotations: { old: "a", ...annotations } });
    await it.declare([{ name: "db", stringData: A }], { spec });
    const taken = (await it.holds("db", A)).metadata;
    const { "sealwright.dev/record": _, ...rest } = taken.annotations ?? {};
    expect([taken.uid, taken.labels, rest, taken.ownerReferences.length]).toEqual([metadata.uid, undefined, {}, 1]);
  });

  test.concurrent("a Secret that is refused does not hold up the next", differs("sops-carries-on"), async () => {
    const it = await stage();
    await it.plant("taken");
    await it.declare(["taken", "free"].map((name) => ({ name, stringData: A })));
    await it.says(failure(/^NotManaged: Secret "taken"/));
    await it.holds("free", A);
  });

  test.concurrent(
    "enforceOwnership does not take a Secret from its controller",
    differs("sops-other-controller"),
    async () => {
      const it = await stage();
      await cluster.apply(
        await sopsSecret({ namespace: it.namespace, name: "first" }, [{ name: "db", stringData: A }]),
      );
      await it.holds("db", A);
      await it.declare([{ name: "db", stringData: { b: "2" } }], { spec: { enforceOwnership: true } });
      await it.says(/SopsSecret\/first holds it/);
    },
  );

  test.concurrent("keys and labels that others add are kept", differs("sops-keeps-foreign"), async () => {
    const it = await stage();
    await it.declare([{ name: "db", stringData: A }]);
    await it.holds("db", A);
    await cluster.patch("Secret", it.namespace, "db", {
      data: base64Of({ theirs: "t" }),
      metadata: { labels: { theirs: "l" } },
    });
    await it.declare([{ name: "db", stringData: { a: "2" } }]);
    expect((await it.holds("db", { a: "2", theirs: "t" })).metadata.labels).toEqual({ theirs: "l" });
  });

  test.concurrent("a change of type recreates the Secret", differs("sops-type-change"), async () => {
    const it = await stage();
    await it.declare([{ name: "db", stringData: A }]);
    await it.holds("db", A);
    await it.declare([{ name: "db", type: "other", stringData: { a: "2" } }]);
    expect((await it.holds("db", { a: "2" })).type).toBe("other");
  });

  test.concurrent("bytes that are not UTF-8 arrive whole", differs("sops-binary-text"), async () => {
    const it = await stage();
    await it.applyYaml("    - {name: db, stringData: {raw: !!binary /wD+}}\n");
    await eventually(async () => expect((await it.read("db")).data).toEqual({ raw: "/wD+" }));
  });

  test.concurrent(
    "when no key fits, the message names the recipients, and PGP is refused by name",
    extension,
    async () => {
      const [it, stranger] = [await stage(), await ageKey()];
      const object = await it.make([{ name: "db", stringData: A }], { keys: ["--age", stranger.recipient] });
      await cluster.apply(object);
      await it.says(new RegExp(`^NoKeyFits: .*${stranger.recipient}.*--add-age ${AGE.recipient}`));
      await cluster.apply({ ...object, sops: { ...object.sops, age: undefined, pgp: [{ fp: "0123ABCD", enc: "-" }] } });
      await it.says(/PGP key 0123ABCD\. PGP is not supported.*sops rotate -i --add-age RECIPIENT FILE/);
      await cluster.apply({ ...object, sops: undefined });
      await it.says(/^InvalidSpec: it has no sops entry/);
      await cluster.apply({
        ...(await it.make([{ name: "db" }])),
        sops: { ...(await it.make([{ name: "db" }])).sops, encrypted_suffix: undefined, encrypted_regex: "(" },
      });
      await it.says(/^InvalidPattern: /);
    },
  );
}

describe.skipIf(onPeer)("on our CRD", () => suite("ours"));
describe.runIf(process.env.UPSTREAM_CRDS)("on sops-secrets-operator's CRD", () => suite("upstream"));
