import { decide } from "../../converge/order.ts";
import { problemOf } from "../../converge/problem.ts";
import { readRecord } from "../../converge/record.ts";
import { resourceOf, type Target, type TargetKind, type TargetName } from "../../converge/target.ts";
import {
  ALLOWED,
  isTrue,
  linkOf,
  REFLECTED_VERSION,
  REFLECTS,
  valueOf,
  type Link,
} from "../../features/mirror/annotations.ts";
import { globs } from "../../features/mirror/flags.ts";
import { nameTaken, orderFor, writerFor } from "../../features/mirror/order.ts";
import { allows, isAutoSource, rulesOf, wants, type Place } from "../../features/mirror/rules.ts";
import { readSettings, SETTINGS_CONFIG_MAP } from "../../features/mirror/settings.ts";
import { CONFIG_MAPS, keyOf, NAMESPACES, type KubeObject, type ObjectMeta } from "../../kube/objects.ts";
import { matchesLabels, parseSelector } from "../../kube/selector.ts";
import { servedNamespaces } from "../../operator/flags.ts";
import { circumstancesOf, readTarget } from "./circumstances.ts";
import { failed, healthOfPlan, pausedAt, pending, READY, type Health } from "./health.ts";
import type { Listing, Survey } from "./survey.ts";

/** A place where a mirror is, or should be. */
export interface Mirror {
  target: TargetName;
  /** Undefined when its `reflects` is malformed. */
  link: Link | undefined;
  existing: ObjectMeta | undefined;
}

/** What the operator's flags keep it from mirroring. */
async function limitsOf(survey: Survey) {
  const published = await survey.peek(CONFIG_MAPS, { namespace: survey.operatorNamespace, name: SETTINGS_CONFIG_MAP });
  const flags = { ...survey.flagsOf("mirror"), ...readSettings(published) };
  const served = servedNamespaces(flags, survey.operatorNamespace);
  const isExcluded = globs(flags.mirrorExcludeNamespaces);
  const maySource = globs(flags.mirrorSourceNamespaces.length > 0 ? flags.mirrorSourceNamespaces : ["*"]);
  const serves = (namespace = "") => !isExcluded(namespace) && (served?.includes(namespace) ?? true);
  return {
    serves,
    barsSourcesIn: (namespace = "") => !serves(namespace) || !maySource(namespace),
    selects: ({ labels }: ObjectMeta) => matchesLabels(parseSelector(flags.labelSelector) ?? [], labels),
  };
}

/** The mirrors of one kind, judged by the operator's own rules and `plan`. */
export class Mirrors {
  readonly all: Mirror[];
  readonly #bodies = new Map<string, Promise<Target | undefined>>();

  static async of(survey: Survey, kind: TargetKind): Promise<Mirrors> {
    const [objects, namespaces] = await Promise.all([survey.list(resourceOf(kind)), survey.list(NAMESPACES)]);
    return new Mirrors(survey, kind, objects, namespaces, await limitsOf(survey));
  }

  private constructor(
    private readonly survey: Survey,
    private readonly kind: TargetKind,
    readonly objects: Listing<KubeObject>,
    private readonly namespaces: Listing<KubeObject>,
    private readonly limits: Awaited<ReturnType<typeof limitsOf>>,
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
    const groups = new Map<string, string[]>();
    for (const place of this.#places().filter(({ name }) => name !== source.namespace && !served.has(name))) {
      const answer = (isAutoSource(source) ? wants : allows)(rulesOf(source), place);
      const unasked = `it is allowed, but nothing there is annotated reflects: ${keyOf(source)}.`;
      const why = place.metadata?.deletionTimestamp
        ? "the namespace is being deleted."
        : answer.is !== "yes"
          ? answer.why
          : (this.#whyLeftOut(source, place) ?? unasked);
      const reason = why.replace(`namespace "${place.name}"`, "the namespace").replace(" Add it there.", "");
      groups.set(reason, [...(groups.get(reason) ?? []), place.name]);
    }
    return [...groups].map(([reason, namespaces]) => ({ namespaces, reason }));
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
    if (this.kind === "Secret" && circumstancesOf(this.survey, "mirror", "", undefined).guard.isKeyMaterial(source)) {
      return failed({ reason: "KeyMaterial", message: `its source is key material, which is never mirrored.` });
    }
    if (existing && keyOf(linkOf(existing)?.source ?? existing) !== keyOf(source)) return failed(nameTaken(target));
    const current = valueOf(existing, REFLECTED_VERSION) === source.resourceVersion;
    if (current && link.automatic && !thorough) return pausedAt(existing, source) ?? READY;
    const planned = await this.#plan(target, link, source).catch((error: unknown) => failed(problemOf(error)));
    return pausedAt(existing, source) ?? planned ?? (current ? READY : unknown);
  }

  async #plan(target: TargetName, link: Link, source: ObjectMeta): Promise<Health | undefined> {
    const reading = this.#bodies.get(keyOf(source)) ?? readTarget(this.survey, { kind: this.kind, ...link.source });
    this.#bodies.set(keyOf(source), reading);
    const [body, live] = await Promise.all([reading, readTarget(this.survey, target)]);
    if (!body || (!live && this.objects.get(target))) return undefined;
    const writer = writerFor(target);
    const wrongType: (string | undefined)[] = [];
    // Where the operator's flags are not known, --mirror-allow-labels shows in what it has written.
    const allowLabels =
      this.survey.flagsOf("mirror").mirrorAllowLabels || readRecord(live?.metadata).get(writer)?.labels !== undefined;
    const order = orderFor({
      target,
      link,
      source,
      allowLabels,
      read: () => reading,
      onType: (obstacle) => wrongType.push(obstacle),
    });
    const noKey = { get: () => Promise.reject(new Error("a mirror is not signed")) };
    const { plan } = await decide(
      { ...order, writer },
      live,
      circumstancesOf(this.survey, "mirror", writer, live),
      noKey,
    );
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

export const isSource = (metadata: ObjectMeta | undefined): boolean => isTrue(metadata, ALLOWED);
