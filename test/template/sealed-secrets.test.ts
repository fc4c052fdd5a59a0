import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { certificateOf, KEY_LABEL, sealedSecret, synced } from "../sealed/sealing.ts";
import { eventually, idle, output, run, secretWith, startCluster, startOperator, textOf } from "../support/index.ts";
import { DATA } from "./generator.ts";

let cluster, operator, certificate;
beforeAll(async () => {
  cluster = await startCluster();
  operator = await startOperator(cluster, { args: ["--features=sealed"] });
  certificate = await certificateOf(operator);
});
afterAll(() => cluster?.stop());

const apply = (name, values, data) =>
  cluster.apply(sealedSecret(certificate, "default", name, values, { template: { data } }));
const secret = (name) => cluster.get("Secret", "default", name);

test.concurrent("the Secret has the bytes that kubeseal gives", async () => {
  const object = await apply(
    "oracle",
    { ...Object.fromEntries(DATA), "db-pass": "x" },
    {
      url: 'postgres://{{ .user }}:{{ index . "db-pass" | urlquery }}@db:{{ .port }}',
      binary: "{{ .blob }}{{ .blob | b64enc }}",
      missing: '{{ .absent }}|{{ .absent.deeper }}|{{ index . "absent" }}|{{ .absent | default "d" }}',
      parsed:
        '{{ (fromJson .json).b }} {{ (fromJson .json).n }} {{ fromJson "[1]" }} {{ fromJson "{" }} {{ fromJson .json | toPrettyJson }}',
      dot: "{{ typeOf . }} {{ .pass | toJson }}",
      defined: '{{ template "later" .user }}{{ define "later" }}<{{ . }}>{{ end }}',
    },
  );
  const [key] = await cluster.list("Secret", "kube-system", { labelSelector: KEY_LABEL });
  const keyFile = join(cluster.folder, "key.pem");
  await writeFile(keyFile, key.data["tls.key"], "base64");
  const unseal = run("kubeseal", ["--recovery-unseal", `--recovery-private-key=${keyFile}`], {
    input: JSON.stringify(object),
  });
  const { data } = JSON.parse(await output(unseal));
  expect(Object.keys(data)).toContain("parsed");
  await synced(cluster, "default", "oracle", "True");
  // kubeseal prints an empty value as null.
  expect((await secret("oracle")).data).toEqual({ ...data, empty: "" });
});

test.concurrent("a template sees its siblings as text, yields to a sealed key, and null hides a key", async () => {
  const data = {
    host: "db",
    raw: "{{ 1 }}",
    url: "{{ .password }}@{{ .host }} {{ .raw }}",
    user: "loses",
    password: null,
  };
  await cluster.create(
    sealedSecret(certificate, "default", "siblings", { password: "p", user: "u" }, { template: { data } }),
  );
  await secretWith(cluster, "default", "siblings", { host: "db", raw: "1", url: "p@db {{ 1 }}", user: "u" });
});

test.concurrent("an absent key prints <no value>, with a Warning that names it", async () => {
  await apply("absent", {}, { out: "{{ .pasword }}" });
  await secretWith(cluster, "default", "absent", { out: "<no value>" });
  const warning = expect.objectContaining({ type: "Warning", message: expect.stringContaining('"pasword"') });
  await eventually(async () => expect(await cluster.events("default", "absent")).toContainEqual(warning));
});

test.concurrent("a failing template keeps the Secret, and its error has the place and no value", async () => {
  await apply("failing", { password: "hunter2" }, { out: "good" });
  const before = await secretWith(cluster, "default", "failing", { password: "hunter2", out: "good" });
  await apply("failing", { password: "hunter2" }, { out: "\n{{ fail .password }}" });
  await synced(cluster, "default", "failing", "False", /template out, line 2, column 4: fail: /);
  expect(await secret("failing")).toEqual(before);
  const said = [
    await cluster.get("SealedSecret", "default", "failing"),
    await cluster.events("default"),
    operator.logs(),
  ];
  expect(JSON.stringify(said)).not.toContain("hunter2");
});

test("salted and random output outlives a restart, and is made again for a repair", async () => {
  await apply("salted", { password: "p" }, { auth: '{{ htpasswd "me" .password }}', token: "{{ randAlphaNum 20 }}" });
  await synced(cluster, "default", "salted", "True");
  const before = await secret("salted");
  expect(textOf(before).auth).toMatch(/^me:\$2a\$10\$/);

  await operator.restart();
  await apply("later", { a: "1" }, undefined);
  await synced(cluster, "default", "later", "True");
  await idle(operator);
  expect(await secret("salted")).toEqual(before);

  await cluster.patch("Secret", "default", "salted", { data: { auth: null } });
  await eventually(async () => expect(textOf(await secret("salted")).auth).toMatch(/^me:/));
  expect((await secret("salted")).data.token).not.toBe(before.data.token);
});
