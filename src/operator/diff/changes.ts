// Gathers what a dry run would change, by names alone.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Origin } from "../../converge/desired.ts";
import { AS_IF_DUE, type PlannedPush, type PlannedWrite, type Preview } from "../../converge/preview.ts";
import { RECORD } from "../../converge/record.ts";
import type { Target, TargetName } from "../../converge/target.ts";
import { keyOf, parseKey, type KubeObject, type Resource } from "../../kube/objects.ts";
import type { Problem } from "../../problem.ts";

export interface Change {
  /** `update` leaves the data alone. `generate` needs a value that a dry run does not make. */
  action:
    | "create"
    | "change"
    | "recreate"
    | "update"
    | "delete"
    | "push"
    | "remove"
    | "generate"
    | "refuse"
    | "pause"
    | "restart";
  kind: string;
  namespace: string;
  name: string;
  /** The object that asks for it, as `Kind/name`. */
  origin?: string;
  /** The remote secret of a push or a removal. */
  place?: string;
  /** `random` names those of the added and changed keys that get another value each time. */
  keys?: Record<"added" | "changed" | "removed" | "random", string[]>;
  type?: { from: string | undefined; to: string | undefined };
  /** The labels, annotations and other fields of the metadata that change. */
  metadata?: string[];
  reason?: string;
  message?: string;
}

/** What is kept of a target: enough to compare it, and no value. */
interface Summary extends Pick<Target, "type" | "immutable" | "metadata"> {
  digests: Map<string, string>;
}

interface History {
  target: TargetName;
  origin: string;
  before: Summary | undefined;
  after: Summary | undefined;
  recreated: boolean;
  random: Set<string>;
  bookkeeping: Set<string>;
}

function summaryOf(target: Target | undefined): Summary | undefined {
  if (!target) return undefined;
  const { type, immutable, data, metadata } = target;
  const digests = new Map(Array.from(data, ([key, value]) => [key, hash("sha256", value, "base64")]));
  return { type, immutable, digests, metadata: { ...metadata, managedFields: undefined } };
}

function nameOf({ resource, object: { metadata } }: Origin, namespace: string): string {
  return `${resource.kind}/${metadata.namespace === namespace && resource.group ? metadata.name : keyOf(metadata)}`;
}

function metadataChanges(before: Summary, after: Summary, bookkeeping: Set<string>): string[] {
  const inMap = (field: "labels" | "annotations") => {
    const [was = {}, is = {}] = [before.metadata[field], after.metadata[field]];
    return Object.keys({ ...was, ...is })
      .filter((name) => was[name] !== is[name] && is[name] !== AS_IF_DUE && !bookkeeping.has(name))
      .map((name) => `${field.slice(0, -1)} ${name}`);
  };
  const lists = (["ownerReferences", "finalizers"] as const).filter(
    (field) => !isDeepStrictEqual(before.metadata[field] ?? [], after.metadata[field] ?? []),
  );
  return [
    ...inMap("labels"),
    ...inMap("annotations"),
    ...lists,
    ...(before.immutable === after.immutable ? [] : ["immutable"]),
  ];
}

export class Changes implements Preview {
  readonly #targets = new Map<string, History>();
  readonly #others = new Map<string, Change>();
  readonly #problems = new Map<string, Change>();
  /** Digests of random values, by which a copy of one is known to be random too. */
  readonly #randomValues = new Set<string>();
  readonly #seen = new Set<string>();

  /** How many objects have been reconciled at least once. */
  get checked(): number {
    return this.#seen.size;
  }

  write({ target, origin, live, plan, randomKeys: own = new Set(), bookkeeping = [] }: PlannedWrite): void {
    // A mirror's origin is its source. The present credential stands in for the next there, so the copy looks unchanged.
    const source = this.#targets.get(`${origin.resource.kind} ${keyOf(origin.object.metadata)}`);
    const randomKeys = new Set([...own, ...(source?.random ?? [])]);
    if (plan.action === "nothing" && randomKeys.size === 0) return;
    const id = `${target.kind} ${keyOf(target)}`;
    const earlier = this.#targets.get(id);
    const after = summaryOf("next" in plan ? plan.next : plan.action === "delete" ? undefined : live);
    for (const key of own) this.#randomValues.add(after?.digests.get(key) ?? "");
    const origins = new Set([...(earlier?.origin.split(", ") ?? []), nameOf(origin, target.namespace)]);
    this.#targets.set(id, {
      target,
      origin: [...origins].sort().join(", "),
      before: earlier ? earlier.before : summaryOf(live),
      after,
      recreated: earlier?.recreated === true || plan.action === "recreate",
      random: new Set([...(earlier?.random ?? []), ...randomKeys]),
      bookkeeping: new Set([RECORD, ...(earlier?.bookkeeping ?? []), ...bookkeeping]),
    });
  }

  push({ origin: { resource, object }, action, place, keys, random }: PlannedPush): void {
    const { namespace = "", name } = object.metadata;
    const id = [resource.kind, namespace, name, action, place].join("\n");
    const earlier = this.#others.get(id)?.keys;
    const all = [...new Set([...(earlier?.changed ?? []), ...(earlier?.removed ?? []), ...keys])].sort();
    const [changed, removed] = action === "push" ? [all, []] : [[], all];
    this.#others.set(id, {
      action,
      kind: resource.kind,
      namespace,
      name,
      place,
      keys: { added: [], changed, removed, random },
    });
  }

  restart({ resource: { kind }, object }: Origin, message: string): void {
    const { namespace = "", name } = object.metadata;
    this.#others.set([kind, namespace, name].join("\n"), { action: "restart", kind, namespace, name, message });
  }

  /** A write of an object that another one makes, as a ClusterExternalSecret makes ExternalSecrets. */
  child({ kind }: Resource, before: KubeObject | undefined, after: KubeObject | undefined): void {
    const { namespace = "", name = "", ownerReferences } = (after ?? before)?.metadata ?? {};
    const owner = ownerReferences?.find(({ controller }) => controller);
    const id = [kind, namespace, name].join("\n");
    const action = !after ? "delete" : !before ? "create" : (this.#others.get(id)?.action ?? "update");
    this.#others.set(id, { action, kind, namespace, name, origin: owner && `${owner.kind}/${owner.name}` });
  }

  result(kind: string, key: string, problem: Problem | undefined): void {
    const id = `${kind} ${key}`;
    this.#seen.add(id);
    if (!problem) return void this.#problems.delete(id);
    const { reason, message } = problem;
    const action = reason === "NotRun" ? "generate" : reason === "Paused" ? "pause" : "refuse";
    this.#problems.set(id, { action, kind: kind.replace(/Mirror$/, ""), ...parseKey(key), reason, message });
  }

  list(): Change[] {
    const targets = [...this.#targets.values()].flatMap((history) => this.#changeOf(history) ?? []);
    const order = ({ namespace, name, kind, place = "" }: Change) => [namespace, name, kind, place].join(" ");
    return [...targets, ...this.#others.values(), ...this.#problems.values()].sort((a, b) =>
      order(a) < order(b) ? -1 : 1,
    );
  }

  #changeOf({ target, origin, before, after, recreated, random, bookkeeping }: History): Change | undefined {
    const [was, is] = [before, after].map((summary) => summary?.digests ?? new Map<string, string>()) as [
      Summary["digests"],
      Summary["digests"],
    ];
    const added = [...is.keys()].filter((key) => !was.has(key)).sort();
    const changed = [...is.keys()]
      .filter((key) => was.has(key) && (was.get(key) !== is.get(key) || random.has(key)))
      .sort();
    const removed = [...was.keys()].filter((key) => !is.has(key)).sort();
    const isRandom = (key: string) => random.has(key) || this.#randomValues.has(is.get(key) ?? "");
    const change = {
      ...target,
      origin,
      keys: { added, changed, removed, random: [...added, ...changed].filter(isRandom).sort() },
    };
    if (!before || !after) return (before ?? after) && { action: after ? "create" : "delete", ...change };
    const metadata = metadataChanges(before, after, bookkeeping);
    if (recreated || before.type !== after.type) {
      const type = before.type === after.type ? undefined : { from: before.type, to: after.type };
      return { action: "recreate", ...change, type, metadata };
    }
    if (added.length + changed.length + removed.length > 0) return { action: "change", ...change, metadata };
    return metadata.length > 0 ? { action: "update", ...change, metadata } : undefined;
  }
}
