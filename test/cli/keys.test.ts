import { statSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSilentServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, parseYaml, startCluster, startOperator } from "../support/index.ts";
import { deployment } from "../migrate/old-tools.ts";
import { decodeData, openWithKubeseal, sealingKey, workspace } from "./workspace.ts";

let cluster, operator, relay, viaRelay;

const listen = (server) =>
  new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server.address().port)));

beforeAll(async () => {
  cluster = await startCluster();
  operator = await startOperator(cluster);
  await eventually(async () =>
    expect(await cluster.get("ConfigMap", "kube-system", "sealwright-certificate")).toBeDefined(),
  );

  // The API server will not proxy a Service to loopback. This stands in for that one step, and passes on the rest.
  relay = createServer(async (request, response) => {
    const [, route] = /\/services\/http:[\w-]+:http\/proxy(.*)/.exec(request.url) ?? [];
    if (route) {
      const reply = await fetch(operator.url + route, {
        method: request.method,
        body: request.method === "POST" ? await buffer(request) : null,
      });
      response.writeHead(reply.status).end(await reply.text());
    } else {
      const { status, body } = await cluster.request("GET", request.url);
      response.writeHead(status).end(JSON.stringify(body));
    }
  });
  viaRelay = `--server http://127.0.0.1:${await listen(relay)}`;
});
afterAll(async () => {
  relay?.close();
  await cluster?.stop();
});

const folder = (files) => workspace(files, cluster.env);
const served = async () => (await fetch(`${operator.url}/v1/cert.pem`)).text();
const service = (namespace, name) =>
  cluster.apply({
    apiVersion: "v1",
    kind: "Service",
    metadata: { namespace, name },
    spec: { ports: [{ name: "http", port: 8080 }] },
  });
const expectSecret = (namespace, values) =>
  eventually(async () => expect(decodeData(await cluster.get("Secret", namespace, "db"))).toEqual(values));

test("the certificate comes from the ConfigMap, then from either usual Service, and only from the configured namespace", async () => {
  const { ok, cli } = folder();
  expect(await ok("seal --fetch-cert")).toBe(await served());

  const [plain, chart, empty] = await Promise.all([cluster.namespace(), cluster.namespace(), cluster.namespace()]);
  await Promise.all([service(plain, "sealed-secrets-controller"), service(chart, "sealed-secrets")]);
  for (const namespace of [plain, chart]) {
    expect(await ok(`seal --fetch-cert ${viaRelay} --controller-namespace ${namespace}`)).toBe(await served());
  }
  const lost = await cli(`seal --fetch-cert ${viaRelay} --controller-namespace ${empty}`);
  expect(lost).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/has no Service named .*--controller-namespace.*--cert FILE/),
  });
  const unready = await cli(`seal --fetch-cert --controller-namespace ${chart}`);
  expect(unready.stderr).toContain("Check that its Pods are ready");
});

test("a cluster that never answers is given up on, with advice", async () => {
  const silent = createSilentServer(() => undefined);
  const { code, stderr } = await folder().cli(
    `seal --fetch-cert --request-timeout 300ms --server https://127.0.0.1:${await listen(silent)}`,
  );
  silent.close();
  expect(code).toBe(1);
  expect(stderr).toMatch(/no reply from the API server .* --cert FILE/);
});

test("--validate and --re-encrypt go through the Service", async () => {
  await service("kube-system", "sealed-secrets-controller");
  const namespace = await cluster.namespace();
  const { ok, cli, read, write } = folder();
  const sealed = `# Kept\n${await ok(`seal --name db -n ${namespace} --from-literal a=1 -o yaml`)}`;
  write("db.yaml", sealed);
  expect(await ok(`seal --validate -f db.yaml ${viaRelay}`)).toBe("");
  const renamed = await cli(`seal --validate ${viaRelay}`, { input: sealed.replace("name: db", "name: x") });
  expect(renamed).toMatchObject({ code: 1, stderr: expect.stringContaining("unable to decrypt sealed secret: x") });

  await ok(`seal --re-encrypt -f db.yaml ${viaRelay}`);
  await ok(`seal --re-encrypt -f db.yaml -w ./db.yaml ${viaRelay}`);
  expect(read("db.yaml")).toMatch(/^# Kept\n/);
  expect(read("db.yaml")).not.toContain(parseYaml(sealed)[0].spec.encryptedData.a);
  await cluster.apply(JSON.parse(await ok(`seal --rotate ${viaRelay}`, { input: read("db.yaml") })));
  await expectSecret(namespace, { a: "1" });
  await cluster.delete("SealedSecret", namespace, "db");
});

test("a key is renewed, a tree is moved to it, and list and verify show where the values are", async () => {
  const namespace = await cluster.namespace();
  const many = Object.fromEntries(Array.from({ length: 260 }, (_, index) => [`k${index}`, `${index}`]));
  const { ok, cli, path, read } = folder({
    "repo/README.md": "",
    env: Object.entries(many)
      .map((pair) => pair.join("="))
      .join("\n"),
  });
  const keys = async () => JSON.parse(await ok("keys list -o json")).keys.map(({ state, values }) => [state, values]);
  await ok(`seal --name db -n ${namespace} --from-env-file env -w repo/db.yaml`);
  await cluster.kubectl(["apply", "--server-side", "-f", path("repo")]);
  await ok("keys backup first.yaml");
  expect(statSync(path("first.yaml")).mode & 0o777).toBe(0o600);
  expect(await ok("keys verify first.yaml repo")).toBe("The backup opens 1 of 1 SealedSecret.\n");

  await ok("keys renew --key-size 2048");
  expect(await keys()).toEqual([
    ["active", 260],
    ["sealing", 0],
  ]);
  expect((await cli(`reseal repo --controller-url ${operator.url}`)).stderr).toContain("Resealed 260 values in 1 file");
  await cluster.kubectl(["apply", "--server-side", "-f", path("repo")]);
  expect(await ok("keys list")).toMatch(
    /^NAME +STATE +AGE +VALUES +FINGERPRINT +WRAPPED +BACKUP\n\S+ +active +\w+ +0 +SHA256:\S+ +no +file\n\S+ +sealing +\w+ +260 +\S+ +no +never\n/,
  );
  await expectSecret(namespace, many);

  const stale = await cli("keys verify first.yaml repo -o json");
  expect(stale.code).toBe(1);
  expect(JSON.parse(stale.stdout)).toMatchObject({
    opened: 0,
    failures: [{ file: "repo/db.yaml", message: expect.stringContaining("a key that the backup lacks") }],
  });
  expect((await cli("keys backup first.yaml")).stderr).toContain("--force");
  await ok("keys backup first.yaml --force");
  expect(decodeData(await openWithKubeseal(read("repo/db.yaml"), path("first.yaml")))).toEqual(many);
});

test("an encrypted backup restores a lost key, and never replaces another", async () => {
  const [namespace, vault] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const [{ key, certificate, certFile }, identity, stranger] = await Promise.all([
    sealingKey({ notBefore: Date.now() - 3_600_000 }),
    generateIdentity(),
    generateIdentity(),
  ]);
  const [{ metadata: taken }] = await cluster.list("Secret", "kube-system", {
    labelSelector: "sealedsecrets.bitnami.com/sealed-secrets-key",
  });
  const metadata = { namespace: vault, name: taken.name, labels: taken.labels };
  await cluster.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata,
    stringData: { "tls.key": key, "tls.crt": certificate },
  });
  const { ok, cli, read } = folder({ "me.txt": `# created today\n${identity}\n`, "other.txt": stranger });
  await ok(`keys backup keys.age --key-namespace ${vault} --recipient ${await identityToRecipient(identity)}`);
  expect(read("keys.age")).toMatch(/^-----BEGIN AGE ENCRYPTED FILE-----\n/);
  await cluster.apply(JSON.parse(await ok(`seal --cert ${certFile} --name db -n ${namespace} --from-literal a=1`)));

  expect((await cli("keys restore keys.age")).stderr).toContain("--identity FILE");
  expect((await cli("keys restore keys.age --identity other.txt")).stderr).toContain("other.txt does not open it");
  expect(await ok("keys restore keys.age --identity me.txt")).toMatch(/^sealed-secrets-key\w{5} restored/);
  await expectSecret(namespace, { a: "1" });
  expect((await cluster.get("Secret", "kube-system", taken.name)).metadata.resourceVersion).toBe(taken.resourceVersion);
  expect(await ok("keys restore keys.age --identity me.txt")).toMatch(/is there already\n$/);
});

test("every keys command finds the operator's --key-namespace and --key-prefix, and restore waits for the operator", async () => {
  const [home, vault, unused] = await Promise.all([cluster.namespace(), cluster.namespace(), cluster.namespace()]);
  const { ok, cli, read } = folder();
  await ok("keys backup old.yaml");
  const { key, certificate } = await sealingKey({ notBefore: Date.now() - 3_600_000 });
  const stringData = { "tls.key": key, "tls.crt": certificate };
  await cluster.create({ apiVersion: "v1", kind: "Secret", metadata: { namespace: vault, name: "mine" }, stringData });
  const args = [`--key-namespace=${vault}`, "--key-prefix=mine", "--features=sealed", `--namespaces=${unused}`];
  const second = await startOperator(cluster, {
    args: [...args, "--key-size=2048", "--key-renew-period=30m"],
    env: { POD_NAMESPACE: home },
  });
  const there = `--controller-namespace ${home}`;
  const names = async () => JSON.parse(await ok(`keys list -o json ${there}`)).keys.map(({ name }) => name);
  const own = ["mine", expect.stringMatching(/^mine\w{5}$/)];

  // With no Deployment to read, the key of the published certificate shows the place.
  await eventually(async () => expect(await names()).toEqual(own));
  await ok(`keys backup new.yaml ${there}`);
  expect(parseYaml(read("new.yaml"))[0].items.map(({ metadata }) => metadata.name)).toEqual(own);
  expect(await ok(`keys renew --key-size 2048 ${there}`)).toMatch(/^mine\w{5} created/);

  process.kill(second.pid, "SIGSTOP");
  const unanswered = await cli(`keys restore old.yaml ${there} --controller-url ${second.url} --request-timeout 1s`);
  process.kill(second.pid, "SIGCONT");
  expect(unanswered.stderr).toContain("could not ask the operator whether it has loaded");
  expect(await cli(`keys restore old.yaml ${there} --controller-url ${second.url}`)).toMatchObject({
    code: 0,
    stderr: "The operator has loaded the keys.\n",
  });
  expect(await cluster.list("Secret", home, { fieldSelector: "type=kubernetes.io/tls" })).toEqual([]);

  // Keys that are put where the operator does not look are never loaded, and then two namespaces hold its key.
  await ok(`keys backup all.yaml ${there} --key-namespace ${vault}`);
  expect(await cli(`keys restore all.yaml --key-namespace ${unused} --controller-url ${operator.url}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has not loaded"),
  });
  await eventually(async () => expect((await cli(`keys list ${there}`)).stderr).toMatch(/error: .*--key-namespace/));
  const labels = { "app.kubernetes.io/name": "sealwright" };
  await cluster.create(deployment(`${home}/sealwright`, "sealwright", { args: ["run", ...args] }, { labels }));
  expect(await names()).toContain("mine");

  const lost = await cli("keys restore old.yaml --controller-namespace default");
  expect(lost).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--controller-namespace") });
}, 120_000);
