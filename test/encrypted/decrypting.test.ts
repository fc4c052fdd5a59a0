import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  base64Of,
  secretWith,
  eventually,
  output,
  parseYaml,
  sealwright,
  startCluster,
  startOperator,
  onBothCrds,
} from "../support/index.ts";
import { config, CONFIG, curve, encrypted, encryptedSecret, failure, publishedKey, VECTORS } from "./objects.ts";

const HOME = "secreter";

onBothCrds((crds) => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ crds });
    await cluster.namespace({ name: HOME });
    await startOperator(cluster, { args: ["--features=encrypted,mirror", `--encryption-namespace=${HOME}`] });
  });
  afterAll(() => cluster?.stop());

  /** A namespace, with a config and a key store of the same name, and the Secret "db". */
  async function tenant() {
    const name = await cluster.namespace();
    const configure = (stores: string[], annotations?) =>
      cluster.apply(config(HOME, name, stores.map(curve), annotations));
    await configure([name]);
    const key = await publishedKey(cluster, HOME, name);
    const declare = (data, type?) => cluster.apply(encryptedSecret({ namespace: name, name: "db" }, name, data, type));
    const holds = (values) => secretWith(cluster, name, "db", values);
    const fails = (reason, message?) => failure(cluster, "EncryptedSecret", name, "db", reason, message);
    await declare(encrypted(key, { a: "1" }));
    return { name, key, configure, declare, holds, fails, secret: await holds({ a: "1" }) };
  }

  test.concurrent("secreter's files give what secreter's operator made of them", async () => {
    // Only one of them is kept here. CI names a folder with the whole set.
    const folder = process.env.SECRETER_VECTORS ?? VECTORS;
    for (const name of ["vectors", "vectors-other"]) await cluster.namespace({ name });
    for (const file of ["keystore.yaml", "config.yaml"]) await cluster.kubectl(["create", "-f", join(folder, file)]);
    const [{ status }] = parseYaml(await readFile(join(folder, "config.yaml"), "utf8"));
    expect(await publishedKey(cluster, HOME, "vectors")).toBe(status.publicKey);
    const expected = JSON.parse(await readFile(join(folder, "expected.json"), "utf8"));
    await cluster.kubectl(["create", ...Object.keys(expected).flatMap((file) => ["-f", join(folder, file)])]);
    for (const wanted of Object.values(expected)) {
      await eventually(async () => {
        const { metadata, type, data = {} } = await cluster.get("Secret", wanted.namespace, wanted.name);
        expect({ name: metadata.name, namespace: metadata.namespace, labels: metadata.labels, type, data }).toEqual(
          wanted,
        );
        expect(metadata.ownerReferences).toMatchObject([
          { kind: "EncryptedSecret", controller: true, blockOwnerDeletion: true },
        ]);
      });
    }
    await eventually(async () =>
      expect(await cluster.kubectl(["get", "encryptedsecret", "-n", "vectors", "simple"])).toMatch(
        /DECRYPTED.*\nsimple +true/,
      ),
    );
  });

  test.concurrent("a type changes together with the data", async () => {
    const { key, declare, holds } = await tenant();
    const values = { "tls.crt": "c", "tls.key": "k" };
    await declare(encrypted(key, values), "kubernetes.io/tls");
    expect((await holds(values)).type).toBe("kubernetes.io/tls");
    await declare(encrypted(key, { a: "2" }));
    expect((await holds({ a: "2" })).type).toBe("Opaque");
  });

  test.concurrent("after a rotation both keys work, and dropping the old one loses no data", async () => {
    const { name, key, configure, declare, holds, fails } = await tenant();
    await configure([`${name}-2`, name]);
    const newKey = await publishedKey(cluster, HOME, name, key);
    await declare({ ...encrypted(key, { a: "old" }), ...encrypted(newKey, { b: "new" }) });
    await holds({ a: "old", b: "new" });

    await configure([`${name}-2`]);
    const status = await fails("DecryptionFailed", /could not decrypt a: message authentication failed/);
    expect(Object.keys(status.failedToDecrypt)).toEqual(["a"]);
    await holds({ a: "old", b: "new" });

    await configure([name, `${name}-2`]);
    await eventually(async () => {
      const { decrypted, failedToDecrypt } = (await cluster.get("EncryptedSecret", name, "db")).status;
      expect([decrypted, failedToDecrypt]).toEqual([true, undefined]);
    });
  });

  test.concurrent("every value that does not open is reported, and the Secret is left whole", async () => {
    const { key, declare, holds, fails, secret } = await tenant();
    await declare({
      ...encrypted(key, { a: "2" }),
      ...base64Of({ plain: "oops", short: "\0abc", aws: "\x02\0\0".padEnd(60) }),
    });
    expect((await fails("DecryptionFailed")).failedToDecrypt).toEqual({
      plain: expect.stringContaining("unknown cipher suite"),
      short: expect.stringContaining("curve25519: ciphertext too short"),
      aws: expect.stringContaining("no awskms provider"),
    });
    expect(await holds({ a: "1" })).toEqual(secret);
  });

  test.concurrent("kubectl's pruning leaves the key store, and an inherited tracking label is removed", async () => {
    const name = await cluster.namespace();
    const other = { apiVersion: "v1", kind: "Secret", metadata: { name: `${name}-other` } };
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: [config(HOME, name, [curve(name)]), other] });
    const args = ["apply", "-n", HOME, "--prune", `--applyset=${name}-set`, "-f", "-"];
    const apply = () => cluster.kubectl(args, { input, env: { KUBECTL_APPLYSET: "true" } });
    await apply();
    await publishedKey(cluster, HOME, name);
    const store = await cluster.get("Secret", HOME, name);
    await apply();
    expect(await cluster.get("Secret", HOME, name)).toEqual(store);

    await cluster.patch(
      "Secret",
      HOME,
      name,
      { metadata: { labels: { "argocd.argoproj.io/instance": "a" } } },
      "argocd",
    );
    const { labels } = (await cluster.get(CONFIG, HOME, name)).metadata;
    await cluster.patch("Secret", HOME, name, { metadata: { labels } }, "sealwright");
    await eventually(async () =>
      expect((await cluster.get("Secret", HOME, name)).metadata.labels).toEqual({
        ...store.metadata.labels,
        "argocd.argoproj.io/instance": "a",
      }),
    );
  });

  test.concurrent("a key store outlives its config, and one that vanishes is reported and not replaced", async () => {
    const { name, key, configure, declare, holds, fails } = await tenant();
    const { metadata, ...store } = await cluster.get("Secret", HOME, name);
    expect(metadata.ownerReferences).toBeUndefined();
    await cluster.delete(CONFIG, HOME, name);
    await fails("ConfigNotFound");
    await configure([name]);
    expect(await publishedKey(cluster, HOME, name)).toBe(key);

    await cluster.delete("Secret", HOME, name);
    expect((await failure(cluster, CONFIG, HOME, name, "KeyStoreMissing", /is gone/)).publicKey).toBe(key);
    await declare(encrypted(key, { a: "2" }));
    await fails("DecryptionFailed", /does not exist/);
    expect(await cluster.get("Secret", HOME, name)).toBeUndefined();

    await cluster.create({ ...store, metadata: { namespace: HOME, name, annotations: metadata.annotations } });
    await holds({ a: "2" });
  });

  test.concurrent("the command in the report gives up a lost key for a new one", async () => {
    const { name, key } = await tenant();
    await cluster.delete("Secret", HOME, name);
    await failure(cluster, CONFIG, HOME, name, "KeyStoreMissing", /is gone/);
    const { message } = await eventually(
      async () => (await cluster.events(HOME, name)).find((event) => event.message.includes("is gone")) ?? false,
    );
    await cluster.kubectl(message.split("kubectl ")[1].replaceAll("'", "").split(" "));
    expect(await publishedKey(cluster, HOME, name, key)).toHaveLength(64);
  });

  test.concurrent("a store with a wrong checksum is reported, and still decrypts", async () => {
    const { name, key, declare, holds } = await tenant();
    await cluster.patch("Secret", HOME, name, { metadata: { annotations: { keyStoreCheckSum: "0" } } });
    await failure(cluster, CONFIG, HOME, name, "KeyStoreDamaged");
    await declare(encrypted(key, { a: "2" }));
    await holds({ a: "2" });
  });

  test.concurrent("a config can be kept to some namespaces", async () => {
    const { name, key, configure, declare, holds, fails } = await tenant();
    await configure([name], { "sealwright.dev/allowed-namespaces": "other, test" });
    await fails("NamespaceNotAllowed");
    await declare(encrypted(key, { a: "2" }));
    await configure([name], { "sealwright.dev/allowed-namespaces": "other, test-*" });
    await holds({ a: "2" });
  });

  test.concurrent("status and explain show the config, and a failure's cause", async () => {
    const { name, configure, fails } = await tenant();
    const cli = (...args) => output(sealwright(args, { env: cluster.env }));
    await eventually(async () => expect(await cli("status", "-n", name)).toMatch(/db +EncryptedSecret\/db +Ready/));
    expect((await cli("explain", `${name}/db`)).split("\n")).toEqual([
      expect.stringMatching(`^${CONFIG} ${HOME}/${name} .* key store ${name}$`),
      `└─ EncryptedSecret ${name}/db  Ready`,
      `   └─ Secret ${name}/db  Opaque: a`,
      "",
    ]);
    await configure([name], { "sealwright.dev/allowed-namespaces": "other" });
    await fails("NamespaceNotAllowed");
    expect(await cli("status", "-n", name, "-o", "wide")).toMatch(/Failed +NamespaceNotAllowed .*An administrator/);
  });

  test.concurrent("a provider with no block is reported", async () => {
    await cluster.apply(config(HOME, "blank", [{ name: "blank" }]));
    await failure(cluster, CONFIG, HOME, "blank", "InvalidConfig", /exactly one of/);
  });

  test.concurrent("a config's credentials cannot be overwritten through an EncryptedSecret", async () => {
    const { name, key } = await tenant();
    const credentials = [{ secretKeyRef: { name: `${name}-gcp`, key: "file" } }];
    const gcpkms = { projectID: "p", locationID: "l", keyRingID: "r", cryptoKeyID: "k", credentials };
    await cluster.apply(config(HOME, name, [curve(name), { name: "gcp", gcpkms }]));
    await cluster.apply(config(HOME, `${name}-later`, [curve(name)]));
    await publishedKey(cluster, HOME, `${name}-later`);
    await cluster.apply(
      encryptedSecret({ namespace: HOME, name: `${name}-gcp` }, name, encrypted(key, { file: "{}" })),
    );
    await failure(cluster, "EncryptedSecret", HOME, `${name}-gcp`, "KeyMaterial");
  });
});
