import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { Exchange } from "./exchange.ts";
import { Server } from "./http.ts";

/** A server that answers each request with `answer(socket)`. Connections are made once `mayConnect` has resolved. */
async function serve(answer, mayConnect?) {
  const paths = [];
  const listener = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.on("data", (text) => (paths.push(String(text).split(" ")[1]), answer(socket)));
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  const url = `http://127.0.0.1:${port}`;
  const pool = new Pool(url, {
    connections: 1,
    async connect(_options, done) {
      await mayConnect;
      const socket = connect(port, "127.0.0.1", () => done(null, socket));
    },
  });
  onTestFinished(() => (listener.close(), pool.destroy()));
  const send = (path, onChunk = () => undefined) => {
    const exchange = new Exchange(onChunk);
    pool.dispatch({ method: "GET", path }, exchange);
    return exchange;
  };
  return { paths, url, send };
}

const OK = "HTTP/1.1 200 OK\r\n";
const short = (socket) => socket.write(`${OK}content-length: 2\r\n\r\nok`);
const textOf = async ({ reply }) => String((await reply).bytes);

test("a request that is aborted before it has a connection fails at once, and is never sent", async () => {
  let allow;
  const { paths, send } = await serve(short, new Promise((resolve) => (allow = resolve)));
  const first = send("/first");
  first.abort(new Error("stopped"));
  await expect(first.reply).rejects.toThrow("stopped");
  allow();
  expect(await textOf(send("/second"))).toBe("ok");
  expect(paths).toEqual(["/second"]);
});

test("an abort after the reply leaves the connection's next request alone", async () => {
  const { send } = await serve(short);
  const first = send("/first");
  await first.reply;
  const second = send("/second");
  first.abort(new Error("stopped"));
  expect(await textOf(second)).toBe("ok");
});

const body = "x".repeat(300_000);
const framings = {
  "a length": (text) => `${OK}content-length: ${text.length}\r\n\r\n${text}`,
  "a length, and no keep-alive": (text) => `${OK}connection: close\r\ncontent-length: ${text.length}\r\n\r\n${text}`,
  chunks: (text) => `${OK}transfer-encoding: chunked\r\n\r\n${text.length.toString(16)}\r\n${text}\r\n0\r\n\r\n`,
  "only the end of the connection": (text) => `${OK}connection: close\r\n\r\n${text}`,
};

test.for(Object.keys(framings))("a reply with %s is whole, though the server hangs up while we wait", async (name) => {
  for (const text of ["ok", body]) {
    const { send } = await serve((socket) => socket.end(framings[name](text)));
    expect(await textOf(send("/", () => sleep(20)))).toBe(text);
  }
});

test("a piece is not kept, since it holds on to all that was read with it", () => {
  const exchange = new Exchange(() => undefined);
  const piece = Buffer.alloc(1);
  for (const letter of "in many pieces") exchange.onResponseData({}, piece.fill(letter));
  exchange.onResponseEnd();
  return expect(textOf(exchange)).resolves.toBe("in many pieces");
});

test("CONNECT is refused, and not sent", async () => {
  const { paths, url } = await serve(short);
  const server = new Server(url, {}, { access: {}, environment: { timeoutMs: 5000, allowedServers: [] } });
  onTestFinished(() => server.close());
  await expect(server.send({ method: "CONNECT", path: "/tunnel", headers: {} })).rejects.toMatchObject({
    reason: "InvalidSpec",
    message: "the method CONNECT cannot be used.",
  });
  await server.send({ method: "GET", path: "/plain", headers: {} });
  expect(paths).toEqual(["/plain"]);
});

test("a reply that is cut short while we wait is an error", async () => {
  const { send } = await serve((socket) => socket.end(`${OK}content-length: 9\r\n\r\nok`));
  await expect(send("/", () => sleep(20)).reply).rejects.toThrow();
});

test("nothing more is read during a wait, and a wait that fails is the request's failure", async () => {
  const { send } = await serve((socket) => socket.write(framings["a length"](body)));
  const sizes = [];
  const { reply } = send("/", async (size) => {
    sizes.push(size);
    await sleep(50);
    throw new Error("no room");
  });
  await expect(reply).rejects.toThrow("no room");
  expect(sizes).toHaveLength(1);
  expect(sizes[0]).toBeLessThan(body.length);
});
