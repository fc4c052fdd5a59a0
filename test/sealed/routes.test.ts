import { X509Certificate } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  differs,
  eventually,
  extension,
  onPeer,
  output,
  run,
  secretWith,
  startApiProxy,
  startCluster,
  startOperator,
} from "../support/index.ts";
import { certificateOf, KEY_LABEL, PREFIX, sealedSecret, startController } from "./sealing.ts";

const MARKER = "marker-of-the-routes";

let cluster, operator, relay, first;
beforeAll(async () => {
  // The operator starts before its CRD exists.
  cluster = await startCluster({ crds: onPeer ? "upstream" : "none" });
  operator = await (onPeer ? startController : startOperator)(cluster, {
    args: ["--rate-limit=1000", "--rate-limit-burst=1000"],
  });
  first = await certificateOf(operator);
  const metadata = { namespace: "kube-system", name: "sealed-secrets-controller" };
  await cluster.create({
    apiVersion: "v1",
    kind: "Service",
    metadata,
    spec: { ports: [{ name: "http", port: 8080 }] },
  });
  // The API server will not proxy a Service to loopback.
  relay = await startApiProxy(cluster);
  relay.interfere = ({ url }) =>
    url.includes("/proxy/") ? { divert: operator.url + url.split("/proxy")[1] } : undefined;
});
afterAll(() => (relay?.stop(), cluster?.stop()));

const kubeseal = (args, object) =>
  run("kubeseal", args, { input: JSON.stringify(object), env: { KUBECONFIG: relay.kubeconfig } });
const post = (path, body) =>
  fetch(operator.url + path, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });

test("without its CRD the operator is ready and quiet, and it serves as soon as the CRD comes", extension, async () => {
  expect((await fetch(`${operator.url}/healthz`)).status).toBe(200);
  expect(operator.logs()).not.toMatch(/"level":"(warn|error)"/);
  // A list may be repeated once or twice while the CRD's own watch starts. Polling would make five in this time.
  await sleep(3500);
  const lists = (await cluster.requests()).filter(({ verb, resource }) => verb + resource === "listsealedsecrets");
  expect(lists.length).toBeLessThan(4);
  await cluster.installCrds("ours");
  await cluster.apply(sealedSecret(first, "default", "late", { a: "1" }));
  await secretWith(cluster, "default", "late", { a: "1" });
});

test("kubeseal --fetch-cert and --validate work", async () => {
  expect(new X509Certificate(await output(kubeseal(["--fetch-cert"]))).raw).toEqual(new X509Certificate(first).raw);
  const object = sealedSecret(first, "default", "db", { a: MARKER });
  expect((await kubeseal(["--validate"], object)).code).toBe(0);
  const moved = await kubeseal(["--validate"], { ...object, metadata: { namespace: "other", name: "db" } });
  expect(moved).toMatchObject({ code: 1, stderr: expect.stringMatching(/unable to decrypt/) });
});

test("kubeseal --re-encrypt moves a value to the newest key, and kubeseal opens what we sealed", async () => {
  process.kill(operator.pid, "SIGUSR1");
  const newest = await eventually(async () => {
    expect(await certificateOf(operator)).not.toBe(first);
    return certificateOf(operator);
  });
  const rotated = JSON.parse(
    await output(kubeseal(["--re-encrypt"], sealedSecret(first, "default", "db", { a: "1" }))),
  );
  const key = (await cluster.list("Secret", "kube-system", { labelSelector: KEY_LABEL })).find(
    ({ data }) => atob(data["tls.crt"]) === newest,
  );
  const file = join(cluster.folder, "newest.key");
  await writeFile(file, atob(key.data["tls.key"]));
  expect(
    JSON.parse(await output(kubeseal(["--recovery-unseal", "--recovery-private-key", file], rotated))).data,
  ).toEqual({ a: btoa("1") });
});

test(
  "rotate changes ciphertext and nothing else, runs no template, and takes no scope from one",
  differs("sealed-routes-run-no-template"),
  async () => {
    const template = {
      metadata: { annotations: { [`${PREFIX}cluster-wide`]: "true" } },
      data: { boom: "{{ fail .a }}", gone: null },
    };
    const object = {
      ...sealedSecret(first, "default", "db", { a: MARKER }, { annotations: { kept: "1" }, template }),
      unknown: [1],
    };
    expect((await post("/v1/verify", object)).status).toBe(200);
    const rotated = await (await post("/v1/rotate", object)).json();
    expect(rotated).toEqual({ ...object, spec: { template, encryptedData: { a: expect.any(String) } } });
    expect(rotated.spec.encryptedData.a).not.toBe(object.spec.encryptedData.a);
    expect((await post("/v1/verify", rotated)).status).toBe(200);
    const widened = { ...rotated, metadata: { ...rotated.metadata, annotations: template.metadata.annotations } };
    expect((await post("/v1/verify", widened)).status).toBe(409);
  },
);

test.for(["/v1/verify", "/v1/rotate"])(
  "%s refuses bad input without repeating it",
  differs("sealed-route-limits"),
  async (path) => {
    const object = sealedSecret(first, "default", "db", { a: MARKER }, { label: "other/db" });
    const many = Object.fromEntries(Array.from({ length: 257 }, (_, index) => [`k${index}`, "AA=="]));
    for (const [body, status] of [
      [object, 409],
      [`{"spec": ${MARKER}`, 400],
      ["null", 400],
      [{ ...object, spec: { encryptedData: { a: { [MARKER]: 1 } } } }, 400],
      [{ ...object, spec: { encryptedData: many } }, 413],
      [MARKER.repeat(200_000), 413],
    ]) {
      const reply = await post(path, body);
      expect([reply.status, (await reply.text()).includes(MARKER)]).toEqual([status, false]);
    }
    expect((await fetch(operator.url + path)).status).toBe(405);
    expect(operator.logs()).not.toContain(MARKER);
  },
);

test("verify is rate limited by default, and the certificate is not", async () => {
  await operator.restart({ args: [] });
  const statuses = (request) => Promise.all(Array.from({ length: 30 }, async () => (await request()).status));
  expect(new Set(await statuses(() => post("/v1/verify", "{}")))).toEqual(new Set([onPeer ? 500 : 400, 429]));
  expect(new Set(await statuses(() => fetch(`${operator.url}/v1/cert.pem`)))).toEqual(new Set([200]));
});
