import { once } from "node:events";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { expect, test, vi } from "vitest";
import { openSocket } from "../../src/kube/socket.ts";
import { readSystemCas } from "../../src/kube/system-cas.ts";
import { Server } from "../../src/remote/http.ts";
import { issuedByIntermediate, selfSigned } from "./certificates.ts";
import { listen } from "./forward-proxy.ts";

test("a CA bundle may hold only the intermediate, for a store and for a kubeconfig", async ({ onTestFinished }) => {
  const { cert, key, intermediate } = await issuedByIntermediate();
  const listener = createServer({ cert, key }, (_request, response) => response.end("{}"));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void listener.close().closeAllConnections());
  const url = `https://127.0.0.1:${listener.address().port}`;
  const limits = { access: { trusted: true }, environment: { timeoutMs: 30_000, allowedServers: [] } };
  const asStore = (ca) => new Server(url, { ca }, limits).send({ method: "GET", path: "/", headers: {} });
  const asKubectl = (ca) => openSocket({ server: new URL(url), ca }, {}, ["http/1.1"]);

  expect((await asStore(intermediate)).status).toBe(200);
  (await asKubectl(intermediate)).socket.destroy();
  const stranger = (await selfSigned("stranger")).cert;
  await expect(asStore(stranger)).rejects.toMatchObject({ reason: "Untrusted" });
  await expect(asKubectl(stranger)).rejects.toThrow(/certificate/);
});

test.for([
  ["SSL_CERT_FILE", (folder) => join(folder, "ca.crt")],
  ["SSL_CERT_DIR", (folder) => `/absent:${folder}`],
  ["NODE_EXTRA_CA_CERTS", (folder) => join(folder, "ca.crt")],
])("a CA in %s is trusted, unless the store or kubeconfig names its own", async ([variable, value], context) => {
  const { cert, key, intermediate } = await issuedByIntermediate();
  const stranger = await selfSigned("stranger");
  const url = `https://127.0.0.1:${await listen(createServer({ cert, key }, (_request, reply) => reply.end("{}")))}`;
  // Laid out as a mounted ConfigMap is, and saved as on Windows, after an entry that is damaged.
  const folder = await mkdtemp(join(tmpdir(), "sealwright-cas-"));
  context.onTestFinished(() => (vi.unstubAllEnvs(), rm(folder, { recursive: true })));
  await mkdir(join(folder, "..data"));
  const damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  await writeFile(join(folder, "..data/ca.crt"), `\uFEFF${damaged}${intermediate}`.replaceAll("\n", "\r\n"));
  await symlink("..data/ca.crt", join(folder, "ca.crt"));

  // A process reads its CAs once.
  vi.resetModules();
  const { Server } = await import("../../src/remote/http.ts");
  const { openSocket } = await import("../../src/kube/socket.ts");
  const limits = { access: { trusted: true }, environment: { timeoutMs: 30_000, allowedServers: [] } };
  const ask = (server) => server.send({ method: "GET", path: "/", headers: {} });
  const madeEarlier = new Server(url, {}, limits);
  vi.stubEnv(variable, value(folder));

  expect((await ask(madeEarlier)).status).toBe(200);
  expect((await ask(new Server(url, stranger, limits))).status).toBe(200);
  (await openSocket({ server: new URL(url) }, {}, ["http/1.1"])).socket.destroy();
  await expect(ask(new Server(url, { ca: stranger.cert }, limits))).rejects.toMatchObject({ reason: "Untrusted" });
});

test("Node's own roots stay trusted when the variables name nothing readable", () => {
  expect(readSystemCas({ SSL_CERT_FILE: "/absent", SSL_CERT_DIR: "/absent" })).toEqual([...new Set(rootCertificates)]);
});
