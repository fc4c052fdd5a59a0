import { readdir, readFile } from "node:fs/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { exercises, externalSecret, fakeStore, fetching } from "../install/exercises.ts";
import { autoSource, reflector } from "../mirror/mirroring.ts";
import { certificateOf, sealedSecret, synced } from "../sealed/sealing.ts";
import {
  eventually,
  idle,
  metric,
  output,
  pathWith,
  ROOT,
  run,
  sealwright,
  secretWith,
  startCluster,
  startOperator,
} from "../support/index.ts";

const LAST_WRITE = "sealwright_replaced_controller_last_write_timestamp_seconds";
const MANUAL = await readFile(`${ROOT}docs/operations.md`, "utf8");

let cluster, operator;
beforeAll(async () => {
  cluster = await startCluster();
  operator = await startOperator(cluster);
});
afterAll(() => cluster?.stop());

const warned = (namespace, name, tool, title) =>
  eventually(async () => {
    expect(await metric(operator, LAST_WRITE, `"${tool}"`)).toBeGreaterThan(0);
    expect(operator.logs()).toContain(`${title} seems to be still running`);
    expect(await cluster.events(namespace, name)).toContainEqual(
      expect.objectContaining({ type: "Warning", reason: "ReplacedControllerRunning" }),
    );
  });

test("a replaced tool's write is reported, unless the object is left to it; other writers' are not", async () => {
  const [here, there] = [await cluster.namespace(), await cluster.namespace()];
  const named = (name) => ({ namespace: here, name });
  await cluster.apply(sealedSecret(await certificateOf(operator), here, "sealed", { a: "1" }));
  await cluster.apply(autoSource(here, "mirrored", there, { a: "1" }));
  for (const [name, controller] of [["ours"], ["theirs", "other"]]) {
    await cluster.apply(fakeStore("SecretStore", named(name), { controller }));
    await cluster.apply(externalSecret(named(name), fetching("SecretStore", name)));
  }
  await exercises.encrypted({ cluster, home: "kube-system", here });
  for (const [namespace, name] of [
    [here, "sealed"],
    [here, "ours"],
    [there, "mirrored"],
  ])
    await secretWith(cluster, namespace, name, { a: "1" });
  await synced(cluster, here, "sealed", "True");
  await idle(operator);

  const refresh = (name) =>
    cluster.patch(
      "ExternalSecret",
      here,
      `${name}/status`,
      { status: { syncedResourceVersion: "x" } },
      "external-secrets",
    );
  await refresh("theirs");
  await cluster.patch("Secret", here, "sealed", { metadata: { labels: { a: "b" } } }, "argocd-controller");
  await cluster.patch("SealedSecret", here, "sealed/status", { status: { observedGeneration: 9 } }, "kubectl-patch");
  await cluster.patch("EncryptedSecret", here, "encrypted/status", { status: { decrypted: false } }, "secreter");
  await warned(here, "encrypted", "secreter", "secreter");
  expect(operator.logs().match(/seems to be still running/g)).toHaveLength(1);

  await refresh("ours");
  await cluster.patch("Secret", here, "sealed", { data: { a: btoa("2") } }, "controller");
  await cluster.patch(
    "Secret",
    there,
    "mirrored",
    { metadata: { annotations: reflector({ "reflected-at": "now" }) } },
    "unknown",
  );
  await warned(here, "ours", "external-secrets", "External Secrets Operator");
  await warned(here, "sealed", "sealed-secrets", "Sealed Secrets");
  await warned(there, "mirrored", "reflector", "Reflector");
});

test("while a CRD is being deleted it says so and releases nothing, and the manual's rescue saves the Secret", async () => {
  const namespace = await cluster.namespace();
  const finalizers = ["externalsecrets.external-secrets.io/externalsecret-cleanup"];
  await cluster.apply(fakeStore("SecretStore", { namespace, name: "fake" }));
  await cluster.apply(externalSecret({ namespace, name: "db", finalizers }, fetching("SecretStore", "fake")));
  const { metadata } = await secretWith(cluster, namespace, "db", { a: "1" });

  const crd = "externalsecrets.external-secrets.io";
  await cluster.delete("CustomResourceDefinition", "", crd);
  await eventually(async () => {
    expect(operator.logs()).toMatch(new RegExp(`"level":"error".*"crd":"${crd}".*A CRD IS BEING DELETED`));
    expect(operator.logs()).toContain(`"object":"${namespace}/db","reason":"CrdBeingDeleted"`);
    expect(await metric(operator, "sealwright_crds_being_deleted")).toBe(1);
    expect(await cluster.events("default", crd)).toMatchObject([{ type: "Warning", reason: "CrdBeingDeleted" }]);
  });
  expect((await cluster.get("ExternalSecret", namespace, "db")).metadata).toMatchObject({
    finalizers,
    deletionTimestamp: expect.any(String),
  });

  const rescue = /## If a CRD is being deleted.*?```sh\n(.*?)```/s.exec(MANUAL)[1];
  await output(
    run("bash", ["-euo", "pipefail", "-c", rescue], {
      cwd: cluster.folder,
      env: { ...cluster.env, PATH: await pathWith("kubectl") },
    }),
  );
  await eventually(async () => expect(await cluster.get("CustomResourceDefinition", "", crd)).toBeUndefined());
  const saved = await secretWith(cluster, namespace, "db", { a: "1" });
  expect([saved.metadata.uid, saved.metadata.ownerReferences]).toEqual([metadata.uid, undefined]);

  await cluster.installCrds("ours");
  await eventually(() => cluster.kubectl(["apply", "-f", "objects.yaml"], { cwd: cluster.folder }));
  await eventually(async () =>
    expect((await cluster.get("Secret", namespace, "db")).metadata).toMatchObject({
      uid: metadata.uid,
      ownerReferences: [{ name: "db" }],
    }),
  );
});

test("the manual has every flag of the operator", async () => {
  const flags = (await output(sealwright(["run", "--help"]))).match(/(?<=^ {2})--[\w-]+/gm);
  expect(flags.length).toBeGreaterThan(30);
  const pages = (await readdir(`${ROOT}docs`)).filter((page) => page.endsWith(".md") && page !== "cli.md");
  const all = (await Promise.all(pages.map((page) => readFile(`${ROOT}docs/${page}`, "utf8")))).join();
  expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(all))).toEqual([]);
});
