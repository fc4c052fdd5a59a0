// The `property` of a push to Secrets Manager: the part of SJSON's path syntax that names one place in a document.
import { currentBudget } from "../../../budget/current.ts";
import { canonical, jsonOf, spansOf, textOf, type Json } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";

const MAX_STEPS = 32;
const MAX_INDEX = 10_000;

interface Step {
  name: string;
  /** Set for a number, which is a place in an array unless the parent is an object. A leading ":" makes it a name. */
  index: number | undefined;
}

function stepsOf(path: string): Step[] {
  const steps = Array.from(`.${path}`.matchAll(/\.(:?)((?:\\.|[^.\\])*)/gs), ([, forced, written = ""]) => {
    const name = written.replace(/\\(.)/gs, "$1");
    return { name, index: !forced && /^\d+$/.test(name) ? Number(name) : undefined };
  });
  if (steps.length > MAX_STEPS) throw new Problem("InvalidSpec", `the property has more than ${MAX_STEPS} parts.`);
  return steps;
}

/** Where a step's value lies in its parent's text, and where its whole member starts. */
function locate(parent: Json, { name, index = -1 }: Step) {
  currentBudget()?.checkStep();
  const spans = /^[{[]/.test(parent) ? spansOf(parent) : [];
  const isName = (span: [number, number], at: number) => at % 2 === 0 && textOf(parent.slice(...span) as Json) === name;
  const first = parent[0] === "{" ? spans.findIndex(isName) : index;
  const last = parent[0] === "{" ? first + 1 : first;
  const [member, value] = [spans[first], spans[last]];
  return {
    spans,
    found: member && value && { member: member[0], value, before: spans[first - 1], after: spans[last + 1] },
  };
}

export function valueAtPath(document: Json, path: string): Json | undefined {
  return stepsOf(path).reduce<Json | undefined>((parent, step) => {
    const span = parent && locate(parent, step).found?.value;
    return span && (parent.slice(...span) as Json);
  }, document);
}

/** A string as SJSON writes it: plain ASCII as it is, and anything else as Go's encoder does. */
export const stringFor = (text: string): Json => canonical(jsonOf(text), /[^ -\x7f]|["\\]/.test(text));

const splice = (json: Json, start: number, end: number, text: string) =>
  (json.slice(0, start) + text + json.slice(end)) as Json;

function set(parent: Json | undefined, [step, ...rest]: Step[], value: Json): Json {
  if (!step) return value;
  const json = parent === undefined || parent === "null" ? jsonOf(step.index === undefined ? {} : []) : parent;
  const { spans, found } = locate(json, step);
  if (found) return splice(json, ...found.value, set(json.slice(...found.value) as Json, rest, value));
  const added = set(undefined, rest, value);
  if (json[0] === "{") {
    return `${json.slice(0, -1)}${spans.length > 0 ? "," : ""}${stringFor(step.name)}:${added}}` as Json;
  }
  if (json[0] !== "[" || step.index === undefined || step.index > MAX_INDEX) {
    const cure = 'Choose another property, or write a dot that is part of a name as "\\."';
    throw new Problem("InvalidValue", `the property leads through a value that cannot hold "${step.name}". ${cure}.`);
  }
  const items = Array.from({ length: step.index }, (_, at) => (spans[at] ? json.slice(...spans[at]) : "null"));
  return `[${[...items, added].join()}]` as Json;
}

/** Sets a value, making the objects and arrays on its way. The rest of the document keeps its spelling. */
export const withValueAtPath = (document: Json | undefined, path: string, value: Json): Json =>
  set(document, stepsOf(path), value);

/** Nothing when the parent is left empty. An array keeps its later items in their places. */
function remove(parent: Json, [step, ...rest]: Step[]): Json | undefined {
  if (!step) return undefined;
  const { found } = locate(parent, step);
  if (!found) return parent;
  const { member, value, before, after } = found;
  const inner = remove(parent.slice(...value) as Json, rest);
  if (inner !== undefined) return splice(parent, ...value, inner);
  if (after) return parent[0] === "[" ? splice(parent, ...value, "null") : splice(parent, member, after[0], "");
  return before && splice(parent, before[1], value[1], "");
}

/** Removes a value, and each parent that it leaves empty. Nothing when that is the whole document. */
export const withoutValueAtPath = (document: Json, path: string): Json | undefined => remove(document, stepsOf(path));
