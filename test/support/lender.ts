// An API server takes seconds of CPU to start. So Vitest's own process keeps a few, and lends each to one file at a time.
import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import { readCrds } from "./crds.ts";
import { ReusableApiServer } from "./reusable-api-server.ts";

const PORT = "SEALWRIGHT_TEST_LENDER";

const send = (socket, message) => socket.write(`${JSON.stringify(message)}\n`);

async function receive(socket) {
  const lines = createInterface(socket);
  const [line] = await once(lines, "line");
  lines.close();
  // A paused socket would not notice its end.
  socket.resume();
  return JSON.parse(line);
}

/** A loan lasts as long as its connection, so it also ends when a test's process dies. */
export async function borrowApiServer(wanted) {
  const socket = createConnection(Number(process.env[PORT]), "127.0.0.1");
  send(socket, wanted);
  const { access, failure } = await receive(socket);
  if (access) return { access, giveBack: () => void socket.destroy() };
  socket.destroy();
  throw new Error(failure);
}

/** How many CRDs must be installed or removed. */
function differences(has, wanted) {
  const kept = wanted.filter((crd) => has.some((other) => isDeepStrictEqual(crd, other)));
  return has.length + wanted.length - 2 * kept.length;
}

/** Resolves to a function that ends the lender and its API servers. */
export async function startLender() {
  const [all, idle, crdSets] = [[], [], new Map()];

  async function take(crds) {
    while (idle.length > 0) {
      const changes = idle.map((server) => differences(server.crds, crds));
      const [server] = idle.splice(changes.indexOf(Math.min(...changes)), 1);
      if (await server.reset(crds).catch((error) => console.warn(`An API server is replaced: ${error.message}`)))
        return server;
      await server.stop();
    }
    const server = new ReusableApiServer();
    all.push(server);
    await server.start(crds);
    return server;
  }

  async function lend(socket) {
    const closed = new Promise((resolve) => socket.on("close", resolve));
    const { crds, features } = await receive(socket);
    const name = JSON.stringify([crds, features]);
    if (!crdSets.has(name)) crdSets.set(name, readCrds(crds, features));
    const server = await take(await crdSets.get(name));
    send(socket, { access: server.access });
    await closed;
    idle.push(server);
  }

  const lender = createServer((socket) => {
    socket.on("error", () => undefined);
    lend(socket).catch((error) => send(socket, { failure: error.message }));
  });
  await once(lender.listen(0, "127.0.0.1"), "listening");
  process.env[PORT] = String(lender.address().port);
  return async () => {
    lender.close();
    await Promise.all(all.map((server) => server.stop()));
  };
}
