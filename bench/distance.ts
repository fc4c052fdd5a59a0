import { once } from "node:events";
import net from "node:net";

/** A TCP relay on loopback that adds this much to each round trip to a server. */
export async function atDistance(url: string, roundTripMs: number) {
  const { protocol, port } = new URL(url);
  const sockets = new Set<net.Socket>();
  const relay = net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
    // Timers count whole milliseconds.
    for (const [from, to, ms] of [
      [near, far, Math.floor(roundTripMs / 2)],
      [far, near, Math.ceil(roundTripMs / 2)],
    ] as const) {
      sockets.add(from);
      from.on("data", (chunk) => setTimeout(() => to.write(chunk), ms));
      from.on("error", () => undefined).on("close", () => setTimeout(() => to.destroy(), ms));
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return {
    url: `${protocol}//127.0.0.1:${relay.address().port}`,
    stop() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
