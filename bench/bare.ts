import http2 from "node:http2";

/** The operator's own number of workers for one kind. */
export const WORKERS = 16;

/** The least that a client of the API server can be: one HTTP/2 connection, and no retries, caches or watches. */
export function bareClient({ server, ca, token }) {
  let session = http2.connect(server, { ca });
  const call = (method, path, body?, type = "application/json") =>
    new Promise((resolve, reject) => {
      // The server hangs up on a connection that has been idle for long.
      if (session.closed || session.destroyed) session = http2.connect(server, { ca });
      const stream = session.request({
        ":method": method,
        ":path": path,
        authorization: `Bearer ${token}`,
        "content-type": type,
      });
      const chunks = [];
      stream.on("error", reject).on("data", (chunk) => chunks.push(chunk));
      stream.on("response", (headers) =>
        stream.on("end", () =>
          headers[":status"] < 300
            ? resolve(Buffer.concat(chunks))
            : reject(new Error(`${method} ${path}: ${Buffer.concat(chunks)}`)),
        ),
      );
      if (body) stream.end(JSON.stringify(body));
    });
  return {
    get: async (path) => JSON.parse(await call("GET", path)),
    post: (path, body) => call("POST", path, body),
    patch: (path, body) => call("PATCH", path, body, "application/merge-patch+json"),
    close: () => session.destroy(),
  };
}

export async function inParallel(items, work) {
  const pending = items.values();
  await Promise.all(
    Array.from({ length: WORKERS }, async () => {
      for (const item of pending) await work(item);
    }),
  );
}
