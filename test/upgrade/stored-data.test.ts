// version-1.json is what release 0.1.0 left in a cluster, under throwaway keys and with made-up values. Never remake it.
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, idle, metric, startCluster, startOperator, textOf } from "../support/index.ts";
import objects from "./version-1.json" with { type: "json" };

const HOME = "released";
const secrets = objects.filter(({ kind }) => kind === "Secret");
const before = (name) => secrets.find(({ metadata }) => metadata.name === name);

let cluster, operator;
beforeAll(async () => {
  cluster = await startCluster();
  for (const name of [HOME, `${HOME}-copy`]) await cluster.namespace({ name });
  const uids = new Map();
  for (const { status, ...object } of objects.filter((each) => !secrets.includes(each))) {
    const { metadata } = await cluster.create(object);
    uids.set(metadata.name, metadata.uid);
    if (status) await cluster.patch(object.kind, HOME, `${metadata.name}/status`, { status });
  }
  for (const { metadata, ...secret } of secrets) {
    const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid: uids.get(owner.name) }));
    await cluster.create({ ...secret, metadata: { ...metadata, ownerReferences } });
    // A create makes its caller the manager of every field.
    await cluster.patch("Secret", metadata.namespace, metadata.name, {
      metadata: { managedFields: metadata.managedFields },
    });
  }
  operator = await startOperator(cluster, { env: { POD_NAMESPACE: HOME }, args: ["--key-renew-period=0"] });
  await eventually(async () => (await metric(operator, "sealwright_objects", 'ExternalSecret",state="ready"')) === 2);
  await idle(operator);
});
afterAll(() => cluster?.stop());

test("records still verify, so nothing is decrypted, rendered or generated again", async () => {
  for (const { metadata, data } of secrets)
    expect((await cluster.get("Secret", metadata.namespace, metadata.name)).data, metadata.name).toEqual(data);
  const written = (await cluster.writes(HOME)).map(({ name }) => name);
  expect(written.filter((name) => ["sealed", "encrypted", "templated"].includes(name))).toEqual([]);
  expect(await metric(operator, "sealwright_rsa_decryptions_total")).toBe(0);
});

test.each(["keystore", "orphan"])("the tracking label that was copied to Secret %s is removed", async (name) => {
  const { "app.kubernetes.io/instance": copied, ...others } = before(name).metadata.labels;
  expect(copied).toBe("shop");
  expect((await cluster.get("Secret", HOME, name)).metadata.labels).toEqual(others);
});

test("the copy of a generated value still opens, and the keys still decrypt", async () => {
  const template = { data: { raw: "{{ .password }}" } };
  await cluster.patch("ExternalSecret", HOME, "templated", { spec: { target: { template } } });
  for (const name of ["sealed", "encrypted"]) await cluster.delete("Secret", HOME, name);
  await eventually(async () => {
    const values = async (name) => textOf(await cluster.get("Secret", HOME, name));
    expect(`pg://${(await values("templated")).raw}`).toBe(textOf(before("templated")).url);
    for (const name of ["sealed", "encrypted"]) expect((await values(name)).password).toBe("made-up");
  });
});
