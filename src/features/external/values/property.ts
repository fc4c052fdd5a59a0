// The `property` of a remote reference: the part of GJSON's path syntax that selects values.
import { bounded, currentBudget, hold } from "../../../budget/current.ts";
import { matchesGlob } from "../../../formats/glob.ts";
import {
  arrayOf,
  elements,
  endOfString,
  entriesOf,
  jsonOf,
  members,
  objectOf,
  parseJson,
  textOf,
  type Json,
} from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";

const MAX_LENGTH = 1024;

/** An object's members as GJSON sees them: of a repeated name, the first value counts. */
export function firstMembers(json: Json | undefined): Map<string, Json> | undefined {
  const entries = entriesOf(json);
  return entries && new Map(entries.reverse());
}

/**
 * A literal top-level name first, then a path. Throws for syntax that we lack, since that is not absence.
 * @param fields the value's `firstMembers`, if they are at hand.
 */
export function selectProperty(json: Json, property: string, fields = firstMembers(json)): Json | undefined {
  currentBudget()?.checkStep();
  const literal = fields?.get(property);
  if (literal !== undefined) return literal;
  // A path that starts with a plain name can lead only into that field, or into a later one of the same name.
  const [, head] = /^([\w-]+)(\.[\w.-]*)?$/.exec(property) ?? [];
  if (!fields || head === undefined) return selectPath(json, property);
  const inner = fields.get(head);
  return inner && (selectPath(objectOf([[head, inner]]), property) ?? selectPath(json, property));
}

export function selectPath(json: Json, property: string): Json | undefined {
  if (property.length > MAX_LENGTH) throw unsupported(`more than ${MAX_LENGTH} characters`);
  // A wildcard or a query can scan the value many times over, and @tostr doubles its escapes.
  return json.length > 4096 || /[*?#@]/.test(property) ? bounded(() => select(json, property)) : select(json, property);
}

const unsupported = (what: string) =>
  new Problem("Unsupported", `the property uses ${what}, which is not supported. Use a template with fromJson.`);

function select(json: Json, path: string): Json | undefined {
  return split(path, "|").reduce<Json | undefined>((at, stage) => follow(at, split(stage, ".")), json);
}

/** Splits where the separator is not escaped and not inside a query. */
function split(path: string, separator: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < path.length; at++) {
    const character = path[at];
    if (character === "\\") at++;
    else if (depth > 0 && character === '"') at = endOfString(path, at);
    else if (character === "(" && (depth > 0 || path[at - 1] === "#")) depth++;
    else if (character === ")" && depth > 0) depth--;
    else if (character === separator && depth === 0) {
      pieces.push(path.slice(start, at));
      start = at + 1;
    }
  }
  return [...pieces, path.slice(start)];
}

const modifiers = new Map<string, (json: Json) => Json | undefined>([
  ["@this", (json) => json],
  ["@keys", (json) => jsonOf([...(members(json)?.keys() ?? [])])],
  ["@values", (json) => arrayOf(elements(json) ?? [...(members(json)?.values() ?? [json])])],
  ["@tostr", (json) => jsonOf(json)],
  ["@fromstr", (json) => parseJson(textOf(json))],
]);

function follow(json: Json | undefined, [step, ...rest]: string[]): Json | undefined {
  if (json === undefined || step === undefined) return json;
  if (/^(@(pretty|ugly|reverse|flatten|join|valid|group|dig)\b|[[{!]|#\[)/.test(step)) {
    throw unsupported("a GJSON modifier, literal or multipath");
  }
  const modifier = modifiers.get(step);
  if (modifier) {
    const modified = modifier(json);
    hold(modified?.length ?? 0);
    return follow(modified, rest);
  }

  const items = elements(json);
  if (items) {
    const each = (list: Json[]) => arrayOf(list.flatMap((item) => follow(item, rest) ?? []));
    if (step === "#") return rest.length > 0 ? each(items) : jsonOf(items.length);
    const [, query, all] = /^#\((.*)\)(#?)$/s.exec(step) ?? [];
    if (query === undefined) return /^\d+$/.test(step) ? follow(items[Number(step)], rest) : undefined;
    const matching = items.filter((item) => satisfies(item, query));
    return all ? each(matching) : follow(matching[0], rest);
  }
  for (const [name, value] of entriesOf(json) ?? []) {
    const found = matchesGlob(step, name) ? follow(value, rest) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

function satisfies(item: Json, query: string): boolean {
  const [, path = "", operator, operand = ""] = /^([^=!<>%(]*)(==?|!=|<=?|>=?|!?%)(.*)$/s.exec(query) ?? [];
  if (operator === undefined) return select(item, query.trim()) !== undefined;
  if (operand.trim().startsWith("~")) throw unsupported("GJSON's ~ operator");
  const value = path.trim() ? select(item, path.trim()) : item;
  if (value === undefined) return false;
  const quoted = parseJson(operand);
  const wanted = quoted === undefined ? operand.trim() : textOf(quoted);
  if (operator.endsWith("%")) return matchesGlob(wanted, textOf(value)) === (operator === "%");
  const [left, right] = /^[-\d]/.test(value) ? [Number(value), Number(wanted)] : [textOf(value), wanted];
  if (operator === "!=") return left !== right;
  return left === right ? operator.includes("=") : operator.startsWith(left < right ? "<" : ">");
}
