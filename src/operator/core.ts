import { knownAnnotations } from "../converge/annotations.ts";
import { Controller } from "../converge/controller.ts";
import type { Guard } from "../converge/guard.ts";
import { InstallKey } from "../converge/install-key.ts";
import { Journal } from "../converge/journal.ts";
import type { Preview } from "../converge/preview.ts";
import { References } from "../converge/references.ts";
import type { Runtime } from "../converge/runtime.ts";
import { serve } from "../converge/serve.ts";
import { StatusWriter } from "../converge/status.ts";
import { resourceOf } from "../converge/target.ts";
import { Topics } from "../converge/topics.ts";
import { Writer } from "../converge/writer.ts";
import type { Client } from "../kube/client.ts";
import { Events } from "../kube/events.ts";
import type { Log } from "../kube/log.ts";
import { SECRETS } from "../kube/objects.ts";
import { features } from "./features.ts";
import { servedNamespaces, type Options } from "./flags.ts";
import type { Routes } from "./http.ts";
import { createMetrics } from "./metrics.ts";
import { ReplacedToolDetector } from "./replaced-tool-detector.ts";
import { UnknownAnnotations } from "./unknown-annotations.ts";
import { Watches } from "./watches.ts";

export interface Setting {
  client: Client;
  log: Log;
  guard: Guard;
  options: Options;
  namespace: string;
  /** Tells this install from others that share the cluster. */
  install: string;
  leading: () => boolean;
  /** Under `sealwright diff`: who is told what would happen, Events included. */
  preview?: Preview & { events: Events };
}

export type Core = ReturnType<typeof assembleCore>;

/** Above this many waiting objects, Normal Events wait too. */
const BUSY_DEPTH = 8;
/** For a moment after a CRD has changed, the API server still prunes a status by the old schema. */
const CRD_SETTLES_MS = 5000;

/** Puts together the Runtime that features see, and keeps hold of what they declare through it. */
export function assembleCore({ client, log, guard, options, namespace, install, leading, preview }: Setting) {
  const controllers: Controller[] = [];
  const routes: Routes = new Map();
  const readiness: (() => string | undefined)[] = [];
  const cleanUps: (() => void | Promise<void>)[] = [];

  const scope = { namespaces: servedNamespaces(options, namespace), labelSelector: options.labelSelector };
  const limits = {
    bytes: options.reconcileMaxMib * 2 ** 20,
    cpuMs: options.reconcileMaxCpu,
    cryptoMs: options.reconcileMaxCrypto,
    timeoutMs: options.reconcileTimeout,
  };
  const topics = new Topics();
  const isBusy = () => leading() && controllers.some(({ queue }) => queue.depth > BUSY_DEPTH);
  const events = preview?.events ?? new Events(client, log, isBusy);
  const serves = (kind: string, key: string) =>
    controllers.some((each) => each.kind === kind && ["ready", "failed"].includes(each.stateOf(key) ?? ""));
  const replacedTools = new ReplacedToolDetector(log, events, { leading, serves });
  const unknownAnnotations = new UnknownAnnotations(events, knownAnnotations(features));
  const watches = new Watches(client, log, topics, scope, (resource, object) => {
    replacedTools.inspect(resource, object);
    unknownAnnotations.inspect(resource, object);
  });
  const omitsSealed = "metricsOmitSecretLabels" in options && options.metricsOmitSecretLabels === true;
  const expiries = () =>
    [...runtime.writer.expiries.values()].filter(({ origin }) => !omitsSealed || origin !== "SealedSecret");
  const { registry, measure } = createMetrics({ controllers, leading, watches, replacedTools, expiries });
  const journal = new Journal(client, log, { namespace, install }, (target) => runtime.writer.isStillWanted(target));
  const installKey = new InstallKey(client, namespace);
  watches.metadata(SECRETS).onChange(({ next }) => next && leading() && journal.notice(next.metadata));

  const runtime: Runtime = {
    client,
    log,
    namespace,
    ...scope,
    guard,
    installKey,
    topics,
    leading,
    preview,
    metrics: registry,
    references: new References(client, guard),
    status: new StatusWriter(client, (resource) => watches.crd(resource)),
    events,
    writer: new Writer({
      client,
      topics,
      events,
      guard,
      journal,
      installKey,
      preview,
      recreate: options.recreate,
      caches: (kind) => watches.sharedIfAny(resourceOf(kind)),
      crdBeingDeleted: () => watches.crdsBeingDeleted()[0],
    }),
    watch: (resource, watchOptions) => watches.watch(resource, watchOptions),
    metadata: (resource) => watches.metadata(resource),
    secretsWithOwners: (owner) => watches.secretsWithOwners(owner),
    serve: (reconciler, queueing) => serve(runtime, reconciler, queueing),
    control({ cache, isPending, ...rest }) {
      const controller = new Controller(rest, { log, topics, limits, measure, preview });
      if (cache) controller.follow(cache, isPending);
      // Another CRD may keep more of a status, or less.
      if (cache?.resource.group)
        watches.crd(cache.resource).cache.onChange(({ previous }) => {
          controller.sweep();
          if (previous) setTimeout(() => controller.sweep(), CRD_SETTLES_MS).unref();
        });
      controllers.push(controller);
      return controller;
    },
    route: (method, path, handler) => void routes.set(`${method} ${path}`, handler),
    requireForReadiness: (check) => void readiness.push(check),
    onStop: (cleanUp) => void cleanUps.push(cleanUp),
  };
  return { runtime, controllers, routes, readiness, cleanUps, watches, journal, replacedTools, unknownAnnotations };
}
