import { mkdtemp, rm, writeFile } from "node:fs/promises";
import http2 from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadCredentials } from "../../src/kube/credentials.ts";
import { Transport } from "../../src/kube/transport.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { selfSigned } from "../external/certificates.ts";
import { listen } from "../external/forward-proxy.ts";
import { startCluster } from "../support/index.ts";

const { NGHTTP2_NO_ERROR: NONE, NGHTTP2_INTERNAL_ERROR: INTERNAL, NGHTTP2_REFUSED_STREAM: REFUSED } = http2.constants;
const [HEADERS, RST_STREAM, SETTINGS, GOAWAY] = [1, 3, 4, 7];

function frame(type, flags, stream, payload = Buffer.alloc(0)) {
  const head = Buffer.of(0, 0, payload.length, type, flags, 0, 0, 0, stream);
  return Buffer.concat([head, payload]);
}
const goaway = (last, code) => frame(GOAWAY, 0, 0, Buffer.of(0, 0, 0, last, 0, 0, 0, code));
const reset = (stream, code) => frame(RST_STREAM, 0, stream, Buffer.of(0, 0, 0, code));
/** Status 200, by its index in HPACK's static table. */
const ok = (stream, { ends = true } = {}) => frame(HEADERS, ends ? 5 : 4, stream, Buffer.of(0x88));

/** An HTTP/2 server made of raw frames, since Node's own will not send these. `answer` gets each request's place. */
async function scripted(answer) {
  const pair = await selfSigned("api");
  const seen = [];
  let connections = 0;
  const server = createServer({ ...pair, ALPNProtocols: ["h2"] }, (socket) => {
    const connection = ++connections;
    let [bytes, at] = [Buffer.alloc(0), 24];
    socket.on("error", () => undefined).write(frame(SETTINGS, 0, 0));
    socket.on("data", (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      for (; at + 9 <= bytes.length; at += 9 + bytes.readUIntBE(at, 3)) {
        if (bytes[at + 3] !== HEADERS) continue;
        seen.push(connection);
        answer({ connection, stream: bytes.readUInt32BE(at + 5), socket });
      }
    });
  });
  const url = new URL(`https://127.0.0.1:${await listen(server)}`);
  const transport = new Transport({ server: url, ca: pair.cert, identify: async () => ({ expires: Infinity }) });
  onTestFinished(() => transport.close());
  const post = (more?) => transport.send({ method: "POST", path: "/", body: "{}", timeoutMs: 20_000, ...more });
  return { seen, post };
}
const failingOnce = (...frames) =>
  scripted(({ connection, stream, socket }) => socket.write(connection === 1 ? Buffer.concat(frames) : ok(stream)));

test.for([
  ["a graceful GOAWAY", goaway(0, NONE)],
  ["a GOAWAY with an error", goaway(0, INTERNAL)],
  ["REFUSED_STREAM", reset(1, REFUSED)],
])("a write that %s left out is sent again on a new connection", async ([, refusal]) => {
  const { seen, post } = await failingOnce(refusal);
  expect((await post()).status).toBe(200);
  expect(seen).toEqual([1, 2]);
});

test.for([
  ["a GOAWAY that includes it", goaway(1, INTERNAL)],
  ["a GOAWAY that includes it, with the code REFUSED_STREAM", goaway(1, REFUSED)],
  ["another reset", reset(1, INTERNAL)],
  ["a refusal after the reply began", ok(1, { ends: false }), reset(1, REFUSED)],
])("a write is not sent again after %s", async ([, ...frames]) => {
  const { seen, post } = await failingOnce(...frames);
  await expect(post()).rejects.toMatchObject({ reason: "Unreachable" });
  expect(seen).toEqual([1]);
});

test("a write is not sent again when its connection just ends", async () => {
  const { seen, post } = await scripted(({ socket }) => socket.end(goaway(1, NONE)));
  await expect(post()).rejects.toMatchObject({ reason: "Unreachable" });
  expect(seen).toEqual([1]);
});

test("of two requests, only the one above the last stream is sent again", async () => {
  const { seen, post } = await scripted(({ connection, stream, socket }) => {
    if (connection > 1) socket.write(ok(stream));
    else if (stream === 3) socket.write(Buffer.concat([goaway(1, NONE), ok(1)]));
  });
  expect((await Promise.all([post(), post()])).map(({ status }) => status)).toEqual([200, 200]);
  expect(seen).toEqual([1, 1, 2]);
});

test("a server that refuses everything is given up on, and a replica that lost its lease repeats nothing", async () => {
  const { seen, post } = await scripted(({ stream, socket }) => socket.write(reset(stream, REFUSED)));
  const beforeSending = () => {
    if (seen.length > 0) throw new Error("not the leader");
  };
  await expect(post({ beforeSending })).rejects.toThrow("not the leader");
  expect(seen).toHaveLength(1);
  await expect(post()).rejects.toThrow(/no reply from the API server .*REFUSED_STREAM/);
  expect(seen).toHaveLength(12);
});

test("every write lands exactly once on an API server with --goaway-chance", { timeout: 180_000 }, async () => {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-goaway-"));
  const script = `#!/bin/sh\nexec "${await findProgram("kube-apiserver")}" --goaway-chance=0.02 "$@"\n`;
  await writeFile(join(folder, "kube-apiserver"), script, { mode: 0o755 });
  vi.stubEnv("PATH", `${process.env.KUBEBUILDER_ASSETS ?? folder}:${process.env.PATH}`);
  vi.stubEnv("KUBEBUILDER_ASSETS", folder);
  const cluster = await startCluster({ crds: "none", fresh: true });
  const transport = new Transport(await loadCredentials({ kubeconfig: cluster.kubeconfig }));
  onTestFinished(
    () => (vi.unstubAllEnvs(), transport.close(), Promise.all([cluster.stop(), rm(folder, { recursive: true })])),
  );

  const namespace = await cluster.namespace();
  let attempts = 0;
  const statuses = [];
  async function create(worker) {
    for (let each = 0; each < 25; each++) {
      const { status } = await transport.send({
        method: "POST",
        path: `/api/v1/namespaces/${namespace}/configmaps`,
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ metadata: { name: `map-${worker}-${each}` } }),
        timeoutMs: 60_000,
        beforeSending: () => attempts++,
      });
      statuses.push(status);
    }
  }
  await Promise.all(Array.from({ length: 40 }, (_, worker) => create(worker)));
  // A write that had been taken would get 409 the second time.
  expect(statuses).toEqual(Array(1000).fill(201));
  expect(attempts).toBeGreaterThan(1000);
});
