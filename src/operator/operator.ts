import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import manifest from "../../package.json" with { type: "json" };
import { pause } from "../kube/backoff.ts";
import { Client } from "../kube/client.ts";
import { Election } from "../kube/lease.ts";
import type { Log } from "../kube/log.ts";
import { assembleCore, type Core } from "./core.ts";
import type { Options } from "./flags.ts";
import { limitHeapGrowth } from "./heap.ts";
import { listen } from "./http.ts";
import { runAsLeader } from "./leader.ts";
import { serveMetrics } from "./metrics-server.ts";
import { probeReply, stallOf } from "./probes.ts";
import { connectAs, setUpFeatures } from "./start.ts";

/** Within Kubernetes' default grace period of 30 s. */
const DRAIN_MS = 20_000;
const EVENTS_DRAIN_MS = 500;

/** Runs the operator until the signal, and then shuts it down in order. */
export async function runOperator(options: Options, log: Log, signal: AbortSignal): Promise<void> {
  const { transport, namespace, guard, install } = await connectAs(options, process.env.POD_NAMESPACE);

  let term: AbortController | undefined;
  const onChange = (isLeader: boolean) => {
    if (options.leaderElect) log.info({ lease: install }, isLeader ? "now the leader" : "no longer the leader");
    term?.abort();
    term = new AbortController();
    if (isLeader && !signal.aborted) void runAsLeader(core, term.signal);
  };
  const durationMs = options.leaderElectLeaseDuration;
  const identity = `${hostname()}_${randomBytes(4).toString("hex")}`;
  const electionOptions = { lease: { namespace, name: install }, identity, durationMs, onChange };
  const election = options.leaderElect
    ? new Election(new Client(transport, { timeoutMs: durationMs / 4 }), log, electionOptions)
    : undefined;
  const leading = () => election?.leading ?? true;
  const core = assembleCore({
    client: new Client(transport, { mayWrite: leading }),
    log,
    guard,
    options,
    namespace,
    install,
    leading,
  });

  const chosen = await setUpFeatures(core, options);
  let filled = false;
  core.readiness.unshift(() => (signal.aborted ? "shutting down" : filled ? undefined : "the caches are being filled"));
  const servers = await serve(core, options, log);
  log.info({ version: manifest.version, namespace, features: chosen.join() }, "starting");

  limitHeapGrowth();

  const stopped = signal.aborted ? Promise.resolve() : once(signal, "abort");
  await Promise.race([core.watches.start(), stopped]);
  filled = true;
  if (!election) onChange(true);
  else if (!signal.aborted) election.start();
  await stopped;

  log.info({}, "shutting down");
  term?.abort();
  await within(DRAIN_MS, Promise.all(core.controllers.map(({ queue }) => queue.pause())));
  await within(EVENTS_DRAIN_MS, core.runtime.events.flush());
  await election?.resign();
  await within(EVENTS_DRAIN_MS * 4, Promise.allSettled(core.cleanUps.map(async (cleanUp) => cleanUp())));
  core.watches.stop();
  for (const server of servers) server.close().closeAllConnections();
  transport.close();
}

async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, pause(ms, done.signal)]);
  done.abort();
}

async function serve({ routes, readiness, watches, controllers, runtime }: Core, options: Options, log: Log) {
  routes.set("GET /readyz", () => probeReply(readiness.map((check) => check()).find(Boolean)));
  routes.set("GET /healthz", () => probeReply(stallOf(watches, controllers, options.reconcileTimeout)));
  return [
    await listen(options.listenAddr, routes, options, log),
    await serveMetrics(runtime.metrics, new Client(runtime.client.transport), options, log),
  ];
}
