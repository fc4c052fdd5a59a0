import { once } from "node:events";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { openSocket } from "../../src/kube/socket.ts";
import { Server } from "../../src/remote/http.ts";
import { issuedByIntermediate, selfSigned } from "./certificates.ts";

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
