// Which sources a workload asks to be restarted for, by Reloader's annotations and their precedence.
import type { TargetKind } from "../../converge/target.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { matchesPattern } from "../../template/pattern.ts";
import { EXCLUDE } from "./annotations.ts";
import type { Options } from "./flags.ts";

type Annotations = Record<string, string> | undefined;

/** What a workload says about one kind of source. */
export interface Rules {
  kind: TargetKind;
  excluded: string[];
  /** The entries of the `reload` list that are plain names, and those that are patterns. */
  names: string[];
  patterns: string[];
  search: boolean;
  auto: boolean;
}

export const entriesOf = (text = ""): string[] =>
  text
    .split(",")
    .map((entry) => entry.trim())
    .filter(Boolean);

const isName = (entry: string): boolean => /^[a-z0-9-]+$/.test(entry);
const isTrue = (text = ""): boolean => /^(1|t|T|true|True|TRUE)$/.test(text);

/** Leaves out a kind of source for which the workload asks nothing. A Job or CronJob can only ask with a list. */
export function rulesOf(own: Annotations, template: Annotations, options: Options, onlyLists: boolean): Rules[] {
  return (["Secret", "ConfigMap"] as const).flatMap((kind) => {
    if (options.resourcesToIgnore.includes(`${kind.toLowerCase()}s`)) return [];
    const typed =
      kind === "Secret"
        ? [options.secretAnnotation, options.secretAutoAnnotation]
        : [options.configmapAnnotation, options.configmapAutoAnnotation];
    const keys = [...typed, options.autoAnnotation, options.autoSearchAnnotation];
    const from = keys.some((key) => own?.[key] !== undefined) ? own : template;
    const [reload, typedAuto, auto, search] = keys.map((key) => from?.[key]);
    const listed = entriesOf(reload);
    const rules = {
      kind,
      excluded: entriesOf(own?.[EXCLUDE[kind]]),
      names: listed.filter(isName),
      patterns: listed.filter((entry) => !isName(entry)),
      search: !onlyLists && search === "true",
      auto: !onlyLists && (isTrue(auto) || isTrue(typedAuto) || (options.autoReloadAll && !auto && !typedAuto)),
    };
    return listed.length > 0 || rules.search || rules.auto ? [rules] : [];
  });
}

/** The anchors are bare, as Reloader's are, so `a|b` means "starts with a, or ends with b". */
export const anchored = (pattern: string): string => `^${pattern}$`;

export const isListed = ({ names, patterns }: Rules, name: string): boolean =>
  names.includes(name) || patterns.some((pattern) => matchesPattern(anchored(pattern), name));

/**
 * `listed` restarts the workload for any change, and `ifUsed` for a change of a key that it uses.
 * @param source absent while there is no such source. What it will say of itself is then not known.
 */
export function interestIn(rules: Rules, name: string, source: ObjectMeta | undefined, options: Options) {
  if (source?.annotations?.[options.ignoreAnnotation] === "true" || rules.excluded.includes(name)) return "none";
  if (isListed(rules, name)) return "listed";
  const isMatch = !source || source.annotations?.[options.searchMatchAnnotation] === "true";
  return rules.auto || (rules.search && isMatch) ? "ifUsed" : "none";
}
