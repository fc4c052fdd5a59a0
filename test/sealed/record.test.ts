import { createHash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { entryFor, readRecord, RECORD, signContent, signInputs, writeRecord } from "../../src/converge/record.ts";
import { base64Of, eventually, secretWith, startCluster, startOperator } from "../support/index.ts";
import { certificateOf, sealedSecret } from "./sealing.ts";

/** What a hash of no sealing keys gives. Anyone can work it out. */
const KEY_OF_NOTHING = createHash("sha256").digest();

let cluster, certificate;
beforeAll(async () => {
  cluster = await startCluster();
  certificate = await certificateOf(await startOperator(cluster, { args: ["--features=sealed"] }));
});
afterAll(() => cluster?.stop());

test.concurrent("a record that names no sealing key vouches for nothing", async () => {
  const namespace = await cluster.namespace();
  const { spec } = await cluster.apply(sealedSecret(certificate, namespace, "db", { a: "1" }));
  await secretWith(cluster, namespace, "db", { a: "1" });
  const [target, writer] = [{ kind: "Secret", namespace, name: "db" }, "SealedSecret/db"];
  const content = { data: new Map([["a", Buffer.from("edited")]]) };
  const inputs = signInputs(KEY_OF_NOTHING, target, writer, JSON.stringify([`${namespace}/db`, spec]));
  const entry = entryFor("sole", content, { inputs, mac: signContent(KEY_OF_NOTHING, target, inputs, content) });
  await cluster.patch("Secret", namespace, "db", {
    data: base64Of({ a: "edited" }),
    metadata: { annotations: { [RECORD]: writeRecord(new Map([[writer, entry]])) } },
  });
  await secretWith(cluster, namespace, "db", { a: "1" });
});

test.concurrent("the digest of a value that only a template made is keyed too", async () => {
  const namespace = await cluster.namespace();
  await cluster.apply(
    sealedSecret(certificate, namespace, "db", {}, { template: { data: { pin: "{{ randNumeric 4 }}" } } }),
  );
  const secret = await eventually(async () => (await cluster.get("Secret", namespace, "db")) ?? false);
  const { inputs, mac, signedWith } = readRecord(secret.metadata).get("SealedSecret/db");
  const content = { data: new Map([["pin", Buffer.from(secret.data.pin, "base64")]]), signedWith };
  expect(mac).not.toBe(signContent(KEY_OF_NOTHING, { kind: "Secret", namespace, name: "db" }, inputs, content));
});
