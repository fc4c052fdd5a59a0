// The operator's age identities, its restarts, and the commands that report on SopsSecrets.
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { autoSource } from "../mirror/mirroring.ts";
import {
  eventually,
  gone,
  idle,
  metric,
  onBothCrds,
  output,
  parseYaml,
  sealwright,
  secretWith,
  startCluster,
  startOperator,
  textOf,
} from "../support/index.ts";
import { AGE, ageKey, sopsSecret } from "./objects.ts";

const A = { a: "made-up-value" };
const FEATURES = "--features=sops,mirror";

test("only --features=sops prints the CRD", async () => {
  const kinds = async (...args) =>
    parseYaml(await output(sealwright(["crds", ...args]))).map(({ spec }) => spec.names.kind);
  expect(await kinds()).not.toContain("SopsSecret");
  expect(await kinds("--features=sops")).toEqual(["SopsSecret"]);
});

test.for([
  "age",
  "AGE-SECRET",
  "https://vault.example",
  "https://vault.example/v1/../keys/k",
  "age1a=",
  "age1a=Team",
  "age1a=a=b",
])("--sops-keys=%s is refused", async (entry) =>
  expect(await sealwright(["run", `--sops-keys=${entry}`])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("KEY=NAMESPACE"),
  }),
);

onBothCrds((crds) => {
  let cluster, operator, keyFile;
  /** As the kubelet does, so that a reader never sees half a file. */
  const mount = (text) => writeFile(`${keyFile}.new`, text).then(() => rename(`${keyFile}.new`, keyFile));
  const restart = (...args) => operator.restart({ args: [FEATURES, ...args] });
  const declare = async (namespace, names, options?) =>
    cluster.apply(
      await sopsSecret(
        { namespace, name: "app" },
        names.map((name) => ({ name, stringData: A })),
        options,
      ),
    );
  const says = (namespace, message) =>
    eventually(async () =>
      expect((await cluster.get("SopsSecret", namespace, "app")).status?.message).toMatch(message),
    );
  const cli = (line, env = {}) => sealwright(line.split(" "), { env: { ...cluster.env, ...env } });

  beforeAll(async () => {
    cluster = await startCluster({ crds, features: ["sops"] });
    keyFile = join(cluster.folder, "keys.txt");
    await mount(AGE.identity);
    operator = await startOperator(cluster, { args: [FEATURES], env: { SOPS_AGE_KEY_FILE: keyFile } });
  });
  afterAll(() => cluster?.stop());

  test("a restart unwraps and writes nothing, and mends what changed meanwhile", async () => {
    const [calm, lost, shrunk] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
    for (const namespace of [calm, lost, shrunk]) await declare(namespace, ["one", "two"]);
    for (const namespace of [calm, lost, shrunk]) await says(namespace, /^Healthy$/);
    expect(await metric(operator, "sealwright_sops_unwraps_total", 'source="age"')).toBe(3);
    await idle(operator);
    await operator.stop();
    const before = await cluster.writes(calm);
    await restart();
    await eventually(async () => (await metric(operator, "sopssecrets_reconcilation_successes_total")) >= 3);
    expect(await metric(operator, "sealwright_sops_unwraps_total")).toBe(0);

    await operator.stop();
    await cluster.delete("Secret", lost, "two");
    await declare(shrunk, ["two"]);
    await restart();
    await secretWith(cluster, lost, "two", A);
    await gone(cluster, "Secret", shrunk, "one");
    await idle(operator);
    expect(await metric(operator, "sealwright_sops_unwraps_total")).toBe(2);
    expect(await cluster.writes(calm)).toEqual(before);
  });

  test("status, explain and diff know SopsSecrets, and show no value", async () => {
    const [good, bad, stranger] = [await cluster.namespace(), await cluster.namespace(), await ageKey()];
    await declare(good, ["one", "two"], { keys: ["--age", `${stranger.recipient},${AGE.recipient}`] });
    await declare(bad, ["one"], { keys: ["--age", stranger.recipient] });
    await Promise.all([says(good, /^Healthy$/), says(bad, /^NoKeyFits/)]);

    const rows = async (namespace) => JSON.parse(await output(cli(`status -n ${namespace} -o json`))).items;
    const origin = { kind: "SopsSecret", name: "app" };
    expect(await rows(good)).toMatchObject(["one", "two"].map((name) => ({ name, origin, state: "Ready" })));
    expect(await rows(bad)).toMatchObject([{ name: "", origin, state: "Failed", reason: "NoKeyFits" }]);
    const tree = await output(cli(`explain ${good}/two`));
    expect(tree).toMatch(
      new RegExp(
        `SOPS key ${AGE.recipient}.*also encrypted for ${stranger.recipient}.*SopsSecret ${good}/app.*Secret ${good}/two`,
        "s",
      ),
    );
    expect(await output(cli(`explain ${bad}/app`))).toMatch(
      new RegExp(`SOPS recipients ${stranger.recipient}.*Next steps.*no key fits`, "s"),
    );

    await operator.stop();
    await declare(good, ["two", "three"]);
    const before = await cluster.list("Secret", good);
    const diff = await cli(`diff --features=sops --namespaces=${good} -o json`, {
      ...AGE.env,
      POD_NAMESPACE: "kube-system",
    });
    expect(
      JSON.parse(diff.stdout)
        .changes.map(({ name, action }) => `${action} ${name}`)
        .sort(),
    ).toEqual(["create three", "delete one"]);
    expect([diff.code, await cluster.list("Secret", good)]).toEqual([1, before]);
    expect(tree + diff.stdout).not.toContain(A.a);
    await restart();
  });

  test("an identity that is added or removed counts at once, and the Secret outlives it", async () => {
    const [namespace, key] = [await cluster.namespace(), await ageKey()];
    await declare(namespace, ["db"], { keys: ["--age", key.recipient] });
    await says(namespace, /^NoKeyFits/);
    // As a Windows editor saves it, with a line that is of no use.
    await mount(`\ufeff${AGE.identity}\r\nAGE-SECRET-KEY-1TYPO\r\n${key.identity.replaceAll("\n", "\r\n")}`);
    await says(namespace, /^Healthy$/);
    expect(operator.logs()).toMatch(/line 2 of \S+ is not an age identity/);
    await rm(keyFile);
    await says(namespace, /^NoKeyFits: .*has no age identity/);
    expect(textOf(await cluster.get("Secret", namespace, "db"))).toEqual(A);
    await mount(`${AGE.identity}\n${key.identity}`);
    await says(namespace, /^Healthy$/);
    expect(operator.logs()).not.toContain("AGE-SECRET-KEY");
  });

  test("a key serves only the namespaces that it is listed for, whatever the file calls it", async () => {
    const [team, other] = [await cluster.namespace({ prefix: "team" }), await cluster.namespace()];
    const [key, unlisted] = [await ageKey("-pq"), await ageKey()];
    await mount([AGE.identity, key.identity, unlisted.identity].join("\n"));
    const object = await declare(team, ["db"], { keys: ["--age", key.recipient] });
    const copy = { ...object, metadata: { namespace: other, name: "app" }, status: undefined };
    await cluster.apply(copy);
    await says(other, /^Healthy$/);

    await restart(`--sops-keys=${key.recipient.slice(0, 40)}*=team-*,${AGE.recipient}`);
    await says(other, new RegExp(`^NoKeyFits: .*allow a key in namespace "${other}" with --sops-keys`));
    await cluster.delete("Secret", other, "db");
    await cluster.apply({ ...copy, sops: { ...copy.sops, age: [{ ...copy.sops.age[0], recipient: AGE.recipient }] } });
    await says(other, new RegExp(`^NoKeyFits: .*${AGE.recipient}`));
    expect(await cluster.get("Secret", other, "db")).toBeUndefined();
    await says(team, /^Healthy$/);
    await declare(team, ["db"], { keys: ["--age", unlisted.recipient] });
    await says(team, /^NoKeyFits: .*--sops-keys/);
    await declare(other, ["db"]);
    await says(other, /^Healthy$/);
  });

  test("--default-enforce-ownership takes a Secret over, unless the object says otherwise", async () => {
    await restart("--default-enforce-ownership");
    const namespace = await cluster.namespace();
    await cluster.create({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "db" } });
    await declare(namespace, ["db"], { spec: { enforceOwnership: false } });
    await says(namespace, /^NotManaged/);
    await declare(namespace, ["db"]);
    await secretWith(cluster, namespace, "db", A);
  });

  test("a Secret with an identity in the operator's namespace is neither mirrored nor overwritten", async () => {
    const there = await cluster.namespace();
    await operator.stop();
    const held = await cluster.create(
      autoSource("kube-system", "any-name", there, { "keys.txt": `# key\n${AGE.identity}\n` }),
    );
    const wide = Buffer.from(AGE.identity, "utf16le").toString("latin1");
    await cluster.create(autoSource("kube-system", "from-powershell", there, { "keys.txt": wide }));
    await cluster.create(autoSource("kube-system", "witness", there, A));
    await restart();
    await declare("kube-system", ["any-name"], { spec: { enforceOwnership: true } });
    await says("kube-system", /^KeyMaterial/);
    await secretWith(cluster, there, "witness", A);
    await idle(operator);
    expect([
      await cluster.get("Secret", there, "any-name"),
      await cluster.get("Secret", there, "from-powershell"),
      await cluster.get("Secret", "kube-system", "any-name"),
    ]).toEqual([undefined, undefined, held]);
  });
});
