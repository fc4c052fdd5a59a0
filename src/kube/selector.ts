export interface Requirement {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
  values?: readonly string[] | undefined;
}

/** A selector as it is written in a manifest. */
export interface LabelSelector {
  matchLabels?: Record<string, string> | undefined;
  matchExpressions?: readonly Requirement[] | undefined;
}

const NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const PREFIX = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf("/");
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || PREFIX.test(key.slice(0, slash)));
}

export const isLabelValue = (value: string): boolean => value === "" || NAME.test(value);

/** Reads a selector such as `tier=web,env in (a,b),!legacy`. Returns nothing when it is malformed. */
export function parseSelector(text: string): Requirement[] | undefined {
  if (text.trim() === "") return [];
  const requirements = splitTerms(text).map((term) => parseTerm(term.trim()));
  const valid = (term: Requirement | undefined): term is Requirement =>
    term !== undefined && isLabelKey(term.key) && (term.values ?? []).every(isLabelValue);
  return requirements.every(valid) ? requirements : undefined;
}

function splitTerms(text: string): string[] {
  const terms: string[] = [];
  let start = 0;
  let inSet = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "(" || text[at] === ")") inSet = text[at] === "(";
    if (text[at] !== "," || inSet) continue;
    terms.push(text.slice(start, at));
    start = at + 1;
  }
  return [...terms, text.slice(start)];
}

function parseTerm(term: string): Requirement | undefined {
  if (term.startsWith("!")) return { key: term.slice(1).trim(), operator: "DoesNotExist" };
  const key = /^[\w./-]*/.exec(term)?.[0] ?? "";
  const rest = term.slice(key.length).trim();
  if (rest === "") return { key, operator: "Exists" };
  const [, sign, value = ""] = /^(==|!=|=)(.*)$/s.exec(rest) ?? [];
  if (sign) return { key, operator: sign === "!=" ? "NotIn" : "In", values: [value.trim()] };
  const [, word, set = ""] = /^(in|notin)\s*\((.*)\)$/s.exec(rest) ?? [];
  if (!word || set.trim() === "") return undefined;
  return { key, operator: word === "in" ? "In" : "NotIn", values: set.split(",").map((entry) => entry.trim()) };
}

export function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Requirement[] {
  const equal = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In" as const, values: [value] }));
  return [...equal, ...matchExpressions];
}

export function matchesLabels(requirements: readonly Requirement[], labels: Record<string, string> = {}): boolean {
  return requirements.every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    switch (operator) {
      case "In":
        return value !== undefined && values.includes(value);
      case "NotIn":
        return value === undefined || !values.includes(value);
      case "Exists":
        return value !== undefined;
      case "DoesNotExist":
        return value === undefined;
    }
  });
}

/** A manifest's selector as the text that a request takes. */
export function formatSelector(selector: LabelSelector): string {
  const spell = ({ key, operator, values = [] }: Requirement) =>
    operator === "Exists"
      ? key
      : operator === "DoesNotExist"
        ? `!${key}`
        : `${key} ${operator.toLowerCase()} (${values.join()})`;
  return requirementsOf(selector).map(spell).join();
}
