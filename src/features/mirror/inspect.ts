import { problemOf } from "../../converge/errors.ts";
import { readRecord } from "../../converge/record.ts";
import { decide } from "../../converge/request.ts";
import { resourceOf, type Target, type TargetKind, type TargetName } from "../../converge/target.ts";
import { inBatches, type ClusterReader, type Listing, type OperatorSettings } from "../../inspect/cluster-reader.ts";
import { group } from "../../inspect/flow.ts";
import { failed, healthOfPlan, pausedAt, pending, READY, type Health } from "../../inspect/health.ts";
import type { Dependency, Flow, Inspector } from "../../inspect/inspector.ts";
import { CONFIG_MAPS, keyOf, NAMESPACES, type KubeObject, type ObjectMeta } from "../../kube/objects.ts";
import { ALLOWED, isTrue, linkOf, REFLECTED_VERSION, REFLECTS, valueOf, type Link } from "./annotations.ts";
import { checkMirror } from "./check.ts";
import { limitsOf, type Options } from "./flags.ts";
import { nameTaken, writeRequestFor, writerFor } from "./request.ts";
import { allows, describeFault, isAutoSource, rulesOf, wants, type Place } from "./rules.ts";
import { readSettings, SETTINGS_CONFIG_MAP } from "./settings.ts";

/** A place where a mirror is, or should be. */
interface Mirror {
  target: TargetName;
  /** Undefined when its `reflects` is malformed. */
  link: Link | undefined;
  existing: ObjectMeta | undefined;
}

const KINDS: TargetKind[] = ["Secret", "ConfigMap"];

export const inspector: Inspector = {
  mentions: /emberstack\.com\//,
  check: checkMirror,
  async flows(cluster, namespace, only) {
    const kinds = only ? [only] : KINDS;
    return (await Promise.all(kinds.map((kind) => Mirrors.of(cluster, kind)))).flatMap((mirrors) =>
      mirrors.all
        .filter(({ target }) => !namespace || target.namespace === namespace)
        .map((mirror): Flow => {
          const { target, link, existing } = mirror;
          return {
            target,
            origin: { kind: target.kind, name: "", ...link?.source, relation: "mirrored" },
            labels: { ...existing?.labels, ...(link && mirrors.objects.get(link.source)?.metadata.labels) },
            needs: () => Promise.resolve(link ? [{ kind: target.kind, ...link.source }] : []),
            copyOf: link && { original: { ...target, ...link.source }, exists: linkOf(existing) !== undefined },
            health: () => mirrors.healthOf(mirror, false),
          };
        }),
    );
  },
  dependencies: {
    kinds: KINDS,
    list: async (cluster) =>
      (await Promise.all(KINDS.map((kind) => Mirrors.of(cluster, kind)))).flatMap((mirrors) => mirrors.faultySources()),
  },
  async uses(cluster, source) {
    const mirrors = await Mirrors.of(cluster, source.kind);
    const metadata = mirrors.objects.get(source)?.metadata;
    const followers = mirrors.of(source).sort((a, b) => (keyOf(a.target) < keyOf(b.target) ? -1 : 1));
    const nodes = await inBatches(followers, async (mirror) => ({
      kind: source.kind,
      name: keyOf(mirror.target),
      ...(await mirrors.healthOf(mirror, true)),
      detail: mirror.link?.automatic ? "automatic mirror" : "requested mirror",
      copy: mirror.target,
      children: [],
    }));
    const faults = metadata ? rulesOf(metadata).faults.map(describeFault) : [];
    if (valueOf(metadata, REFLECTS) && !linkOf(metadata)) faults.push('reflects must be "namespace/name". Correct it.');
    const health = faults.length > 0 ? failed({ reason: "InvalidAnnotation", message: faults.join(" ") }) : undefined;
    return { nodes, health, absences: metadata && isTrue(metadata, ALLOWED) ? mirrors.absences(metadata) : [] };
  },
  async suggest(cluster, asked) {
    const { items } = await cluster.list(resourceOf(asked.kind));
    const source = items.find(({ metadata }) => metadata.name === asked.name && isAutoSource(metadata));
    return source && { ...asked, namespace: source.metadata.namespace ?? "" };
  },
};

/** The mirrors of one kind, judged by the operator's own rules and `plan`. */
class Mirrors {
  readonly all: Mirror[];
  readonly #bodies = new Map<string, Promise<Target | undefined>>();

  static async of(cluster: ClusterReader, kind: TargetKind): Promise<Mirrors> {
    const [objects, namespaces] = await Promise.all([cluster.list(resourceOf(kind)), cluster.list(NAMESPACES)]);
    const published = await cluster.peek(CONFIG_MAPS, {
      namespace: cluster.options.operatorNamespace,
      name: SETTINGS_CONFIG_MAP,
    });
    const flags = {
      ...(cluster.options.settingsOf("mirror") as OperatorSettings & Options),
      ...readSettings(published),
    };
    const limits = limitsOf(flags, flags.served, flags.labelSelector);
    return new Mirrors(cluster, kind, objects, namespaces, limits, flags.mirrorAllowLabels);
  }

  private constructor(
    private readonly cluster: ClusterReader,
    private readonly kind: TargetKind,
    readonly objects: Listing<KubeObject>,
    private readonly namespaces: Listing<KubeObject>,
    private readonly limits: ReturnType<typeof limitsOf>,
    private readonly allowsLabels: boolean,
  ) {
    const everything = objects.items.map(({ metadata }) => metadata);
    const existing = everything
      .filter((metadata) => valueOf(metadata, REFLECTS) && this.limits.serves(metadata.namespace))
      .map((metadata) => ({
        target: { kind, namespace: metadata.namespace ?? "", name: metadata.name },
        link: linkOf(metadata),
        existing: metadata,
      }));
    this.all = [...existing, ...everything.filter(isAutoSource).flatMap((source) => this.#lacking(source))];
  }

  /** Why each other namespace has no mirror of a source, with those that share a reason together. */
  absences(source: ObjectMeta): { namespaces: string[]; reason: string }[] {
    const served = new Set(this.of(source).map(({ target }) => target.namespace));
    const unasked = `it is allowed, but nothing there is annotated reflects: ${keyOf(source)}.`;
    const reasonFor = (place: Place) => {
      if (place.metadata?.deletionTimestamp) return "the namespace is being deleted.";
      const answer = (isAutoSource(source) ? wants : allows)(rulesOf(source), place);
      return answer.is === "yes" ? (this.#whyLeftOut(source, place) ?? unasked) : (answer.general ?? answer.why);
    };
    const others = this.#places().filter(({ name }) => name !== source.namespace && !served.has(name));
    return Array.from(group(others.map((place) => [reasonFor(place), place.name])), ([reason, namespaces]) => ({
      namespaces,
      reason,
    }));
  }

  /** Those that the operator counts as failing by themselves. Such a source may have no mirror to show it. */
  faultySources(): Dependency[] {
    const { serves, selects } = this.limits;
    return this.objects.items.flatMap(({ metadata }) => {
      const health =
        isTrue(metadata, ALLOWED) && serves(metadata.namespace) && selects(metadata) && this.#faultOf(metadata);
      const { namespace, name, labels } = metadata;
      return health ? { kind: this.kind, namespace, name, labels, health } : [];
    });
  }

  #faultOf(source: ObjectMeta): Health | undefined {
    if (this.kind === "Secret" && this.cluster.planContext("mirror", "", undefined).guard.isKeyMaterial(source))
      return failed({ reason: "KeyMaterial", message: "it is key material, which is never mirrored." });
    const faults = rulesOf(source).faults.map(describeFault);
    return faults.length > 0 ? failed({ reason: "InvalidAnnotation", message: faults.join(" ") }) : undefined;
  }

  of(source: ObjectMeta): Mirror[] {
    return this.all.filter(({ link }) => link && keyOf(link.source) === keyOf(source));
  }

  /** Unless `thorough`, an automatic mirror that names its source's version is believed without being read. */
  async healthOf({ target, link, existing }: Mirror, thorough: boolean): Promise<Health> {
    if (!link)
      return failed({ reason: "InvalidAnnotation", message: `${REFLECTS} must be "namespace/name". Correct it.` });
    const unknown: Health = {
      state: "Unknown",
      reason: "Forbidden",
      message: `you may not read its source, ${keyOf(link.source)}.`,
    };
    if (this.limits.barsSourcesIn(link.source.namespace)) {
      const message = `the operator's flags allow no source in namespace "${link.source.namespace}".`;
      return failed({ reason: "SourceNotAllowed", message });
    }
    if (!this.objects.covers(link.source.namespace)) return unknown;
    const source = this.objects.get(link.source)?.metadata;
    const place = { name: target.namespace, metadata: this.namespaces.get({ name: target.namespace })?.metadata };
    const answer = source && (link.automatic ? wants : allows)(rulesOf(source), place);
    if (link.automatic && (answer?.is ?? "no") === "no")
      return pausedAt(existing) ?? pending("Unwanted", "the operator's next step is to delete it");
    if (!source || !answer)
      return failed({
        reason: "SourceMissing",
        message: `its source, ${keyOf(link.source)}, does not exist. Create it.`,
      });
    if (answer.is !== "yes") return failed({ reason: "SourceNotAllowed", message: answer.why });
    if (this.kind === "Secret" && this.cluster.planContext("mirror", "", undefined).guard.isKeyMaterial(source)) {
      return failed({ reason: "KeyMaterial", message: `its source is key material, which is never mirrored.` });
    }
    if (existing && keyOf(linkOf(existing)?.source ?? existing) !== keyOf(source)) return failed(nameTaken(target));
    const current = valueOf(existing, REFLECTED_VERSION) === source.resourceVersion;
    if (current && link.automatic && !thorough) return pausedAt(existing, source) ?? READY;
    const planned = await this.#plan(target, link, source).catch((error: unknown) => failed(problemOf(error)));
    return pausedAt(existing, source) ?? planned ?? (current ? READY : unknown);
  }

  async #plan(target: TargetName, link: Link, source: ObjectMeta): Promise<Health | undefined> {
    const reading = this.#bodies.get(keyOf(source)) ?? this.cluster.readTarget({ kind: this.kind, ...link.source });
    this.#bodies.set(keyOf(source), reading);
    const [body, live] = await Promise.all([reading, this.cluster.readTarget(target)]);
    if (!body || (!live && this.objects.get(target))) return undefined;
    const writer = writerFor(target);
    const wrongType: (string | undefined)[] = [];
    // Where the operator's flags are not known, --mirror-allow-labels shows in what it has written.
    const allowLabels = this.allowsLabels || readRecord(live?.metadata).get(writer)?.labels !== undefined;
    const onType = (obstacle: string | undefined) => wrongType.push(obstacle);
    const request = { ...writeRequestFor({ target, link, source, allowLabels, read: () => reading, onType }), writer };
    const noKey = { get: () => Promise.reject(new Error("a mirror is not signed")) };
    const { plan } = await decide(request, live, this.cluster.planContext("mirror", writer, live), noKey);
    const [message] = wrongType;
    return plan.action === "nothing" && message ? { state: "Ready", reason: "WrongType", message } : healthOfPlan(plan);
  }

  #whyLeftOut(source: ObjectMeta, place: Place): string | undefined {
    const { serves, barsSourcesIn, selects } = this.limits;
    if (barsSourcesIn(source.namespace) || !selects(source)) return "the source is left out by the operator's flags.";
    return serves(place.name) ? undefined : "the namespace is left out by the operator's flags.";
  }

  #places(): Place[] {
    return this.namespaces.items.map(({ metadata }) => ({ name: metadata.name, metadata }));
  }

  /** The namespaces that should have an automatic mirror of a source, and have none. */
  #lacking(source: ObjectMeta): Mirror[] {
    const link = { source: { namespace: source.namespace ?? "", name: source.name }, automatic: true };
    return this.#places().flatMap((place) => {
      if (
        place.metadata?.deletionTimestamp ||
        !this.objects.covers(place.name) ||
        this.#whyLeftOut(source, place) ||
        wants(rulesOf(source), place).is !== "yes"
      )
        return [];
      const target = { kind: this.kind, namespace: place.name, name: source.name };
      const existing = this.objects.get(target)?.metadata;
      const its = linkOf(existing)?.source;
      return its && keyOf(its) === keyOf(source) ? [] : { target, link, existing };
    });
  }
}
