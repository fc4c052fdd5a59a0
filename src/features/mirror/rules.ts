import type { ObjectMeta } from "../../kube/objects.ts";
import { matchesLabels, parseSelector, type Requirement } from "../../kube/selector.ts";
import {
  ACCEPT_MIRRORS,
  ALLOWED,
  AUTO_ENABLED,
  isTrue,
  linkOf,
  listOf,
  MIRROR_KEYS,
  REFLECTOR,
  valueOf,
} from "./annotations.ts";
import { compileList } from "./patterns.ts";

/** A namespace. `metadata` is absent when the Namespace object cannot be read. */
export interface Place {
  name: string;
  metadata: ObjectMeta | undefined;
}

/** `unknown` neither allows a write nor justifies a deletion. */
export type Answer =
  { is: "yes" } | { is: "no" | "unknown"; why: string; /** The same without the namespace's name. */ general?: string };

export interface Fault {
  annotation: string;
  message: string;
}

/** A list of patterns and a selector, of which either may match. */
interface Filter {
  annotation: string;
  isEmpty: boolean;
  matches: (name: string) => boolean;
  selector: Requirement[] | undefined;
  faults: Fault[];
}

/** What a source's annotations permit. */
export interface Rules {
  source: ObjectMeta;
  allowed: Filter;
  auto: Filter;
  faults: Fault[];
}

const YES: Answer = { is: "yes" };

const no = (why: string): Answer => ({ is: "no", why });
const short = (annotation: string): string => annotation.replace(REFLECTOR, "");

/** Kubernetes would demand both of two equalities on one key. Reflector lets the last win. */
function lastEqualityWins(text: string, requirements: Requirement[]): Requirement[] {
  const terms = text.replace(/\([^()]*\)/g, "()").split(",");
  const isEquality = (index: number) => /^[^!=]*=/.test(terms[index] ?? "");
  const last = new Map(requirements.flatMap(({ key }, index) => (isEquality(index) ? [[key, index] as const] : [])));
  return requirements.filter(({ key }, index) => !isEquality(index) || last.get(key) === index);
}

function readFilter(source: ObjectMeta, annotation: string): Filter {
  const [list, selectorText] = [valueOf(source, annotation), valueOf(source, `${annotation}-selector`)];
  const names = compileList(listOf(list));
  const faults = [...new Set(names.faults)].slice(0, 5).map((message) => ({ annotation, message }));
  const requirements = selectorText ? parseSelector(selectorText) : undefined;
  if (selectorText && !requirements)
    faults.push({
      annotation: `${annotation}-selector`,
      message: 'it is not a valid label selector. Write it like "team=a,env in (dev,prod)".',
    });
  return {
    annotation,
    isEmpty: !list && !selectorText,
    matches: names.matches,
    selector: requirements && lastEqualityWins(selectorText, requirements),
    faults,
  };
}

const known = new WeakMap<ObjectMeta, Rules>();

export function rulesOf(source: ObjectMeta): Rules {
  const cached = known.get(source);
  if (cached) return cached;
  const allowed = readFilter(source, `${ALLOWED}-namespaces`);
  const auto = readFilter(source, `${REFLECTOR}reflection-auto-namespaces`);
  const faults = [...allowed.faults, ...auto.faults];
  if (hasBlankKeys(source))
    faults.push({
      annotation: MIRROR_KEYS,
      message: "it lists no key. List the keys to share, or remove it to share all.",
    });
  const rules = { source, allowed, auto, faults };
  known.set(source, rules);
  return rules;
}

const hasBlankKeys = (source: ObjectMeta): boolean =>
  source.annotations?.[MIRROR_KEYS] !== undefined && listOf(valueOf(source, MIRROR_KEYS)).length === 0;

export const describeFault = ({ annotation, message }: Fault): string => `${short(annotation)}: ${message}`;

function passes(
  { annotation, isEmpty, matches, selector, faults: [fault] }: Filter,
  { name, metadata }: Place,
): Answer {
  if (isEmpty || matches(name)) return YES;
  if (selector && metadata && matchesLabels(selector, metadata.labels)) return YES;
  if (fault) return { is: "unknown", why: describeFault(fault) };
  const unreadable = (which: string) =>
    `${short(annotation)}-selector needs the labels of ${which}, which cannot be read.`;
  if (selector && !metadata)
    return { is: "unknown", why: unreadable(`namespace "${name}"`), general: unreadable("the namespace") };
  const absent = `is not in the source's ${short(annotation)}${selector ? " or its selector" : ""}.`;
  return { is: "no", why: `namespace "${name}" ${absent} Add it there.`, general: `the namespace ${absent}` };
}

/** Whether the source may be mirrored into this namespace at all. */
export function allows({ source, allowed }: Rules, place: Place): Answer {
  if (!isTrue(source, ALLOWED)) return no(`the source is not annotated ${ALLOWED}: "true".`);
  if (linkOf(source)) return no("the source is itself a mirror. Name its source instead.");
  const answer = passes(allowed, place);
  return answer.is === "yes" && hasBlankKeys(source) ? { is: "unknown", why: `${MIRROR_KEYS} lists no key.` } : answer;
}

export const isAutoSource = (source: ObjectMeta | undefined): boolean =>
  isTrue(source, ALLOWED) && isTrue(source, AUTO_ENABLED) && !linkOf(source);

/** Whether this namespace should have an automatic mirror of the source. */
export function wants(rules: Rules, place: Place): Answer {
  if (place.name === rules.source.namespace) return no("it is the source's own namespace.");
  if (valueOf(place.metadata, ACCEPT_MIRRORS).toLowerCase() === "false")
    return no(`the namespace is annotated ${ACCEPT_MIRRORS}: "false".`);
  const enabled = isTrue(rules.source, AUTO_ENABLED) ? YES : no(`the source is not annotated ${AUTO_ENABLED}: "true".`);
  const answers = [allows(rules, place), enabled, passes(rules.auto, place)];
  return answers.find(({ is }) => is === "no") ?? answers.find(({ is }) => is === "unknown") ?? YES;
}
