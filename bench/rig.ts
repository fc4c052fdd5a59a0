import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Cache } from "../src/kube/cache.ts";
import { connect } from "../src/kube/client.ts";
import { silentLog } from "../src/kube/log.ts";
import { cleanEnvironment, Daemon } from "../src/sandbox/daemon.ts";
import { startCluster, startOperator } from "../test/support/cluster.ts";
import { ROOT } from "../test/support/run.ts";
import { bareClient, inParallel } from "./bare.ts";
import { atDistance } from "./distance.ts";

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** Who does the work: Sealwright, the floor, or a peer's shell command. */
export type Contender = "sealwright" | "floor" | { command: string };

export const [, NODE_OPTIONS] = /^ENV NODE_OPTIONS="(.*)"/m.exec(await readFile(`${ROOT}Dockerfile`, "utf8"));

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The most memory that a process has held, in MiB. */
export const peakMemory = async (pid) =>
  Number(/VmHWM:\s+(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

/** Runs one measurement on a cluster of its own. */
export async function onRig<T>(options, measure: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = await startRig(options);
  try {
    return await measure(rig);
  } finally {
    await rig.stop();
  }
}

/** With `roundTrips`, a contender is that many milliseconds away from the API server and from Vault. */
async function startRig({ roundTrips = undefined, ...options }) {
  const cluster = await startCluster({ ...options, fresh: true, env: {} });
  const relays = roundTrips
    ? [await atDistance(cluster.server, roundTrips.api), await atDistance(cluster.vault.url, roundTrips.store)]
    : [];
  const [server = cluster.server, vaultUrl = cluster.vault?.url] = relays.map(({ url }) => url);
  const { operatorToken: token } = cluster.controlPlane.access;
  const kubeconfig = await cluster.controlPlane.writeKubeconfig("contender.kubeconfig", { server, token });
  const credentials = { server, ca: cluster.ca, token };
  const [admin, bare, observer] = [
    bareClient(cluster),
    bareClient(credentials),
    await connect({ kubeconfig: cluster.kubeconfig }),
  ];
  const [caches, daemons] = [[], []];

  /** Sealwright runs as it is installed: the default features, leader election on, default flags, the image's Node options. */
  async function start(contender: Contender, kind?, args = [], more = {}) {
    if (contender === "sealwright")
      return startOperator(cluster, { kubeconfig, args: ["--leader-elect", ...args], env: { NODE_OPTIONS, ...more } });
    const vault = cluster.vault && { url: vaultUrl, token: cluster.vault.token };
    const env = { ...cleanEnvironment(cluster.folder), KUBECONFIG: kubeconfig, POD_NAMESPACE: "kube-system" };
    const floor = fileURLToPath(new URL("sealwright-floor.mjs", import.meta.url));
    const daemon =
      contender === "floor"
        ? new Daemon("the floor", process.execPath, [floor], {
            ...env,
            FLOOR: JSON.stringify({ kind, credentials, vault }),
          })
        : new Daemon("the peer", "/bin/sh", ["-c", `exec ${contender.command}`], env);
    daemons.push(daemon);
    return { pid: daemon.pid, exited: daemon.exited, logs: () => daemon.output };
  }

  async function watch(resource, watchOptions = {}) {
    const cache = new Cache(observer, resource, silentLog, watchOptions);
    caches.push(cache);
    await cache.start();
    return cache;
  }

  return {
    cluster,
    vaultUrl,
    admin,
    bare,
    start,
    watch,
    namespaces: (count) =>
      inParallel(range(count), (index) => admin.post("/api/v1/namespaces", { metadata: { name: `team-${index}` } })),

    /** Seconds from starting the contender until every object's status says that it is done. */
    async coldStart(contender: Contender, resource, { args = [], env = {} } = {}) {
      const cache = await watch(resource, {
        slim: ({ metadata: { namespace, name, resourceVersion }, status }) => ({
          metadata: { namespace, name, resourceVersion },
          status,
        }),
      });
      const done = reached(
        cache,
        [...cache.values()].length,
        ({ status }) => status?.conditions?.[0]?.status === "True",
      );
      // The API server and the garbage collector are still busy with the objects that were just loaded.
      await sleep(2000);
      const began = performance.now();
      const running = await start(contender, resource.kind, args, env);
      const died = running.exited.then(({ code }) =>
        code === 0 ? done : Promise.reject(new Error(`it exited early:\n${running.logs().slice(-2000)}`)),
      );
      const seconds = ((await Promise.race([done, died])) - began) / 1000;
      cache.stop();
      return { seconds, running };
    },

    async stop() {
      for (const cache of caches) cache.stop();
      for (const client of [admin, bare, observer]) client.close();
      await Promise.all(daemons.map((daemon) => daemon.stop("SIGKILL")));
      await cluster.stop();
      for (const relay of relays) relay.stop();
    },
  };
}

/** Resolves, with the time, once this many objects have been seen to change to the wanted state. */
export function reached(cache, count, isDone): Promise<number> {
  const done = new Set();
  return new Promise((resolve) =>
    cache.onChange(({ key, next }) => {
      if (done.size < count && next && isDone(next) && done.add(key).size === count) resolve(performance.now());
    }),
  );
}

/** Waits until the operator has written nothing but its Lease for two seconds, and resolves to all its other writes. */
export async function settled({ cluster }: Rig) {
  const writes = async () => (await cluster.writes()).filter(({ resource }) => resource !== "leases").length;
  for (let before = -1; ; await sleep(2000)) {
    const now = await writes();
    if (now === before) return now;
    before = now;
  }
}
