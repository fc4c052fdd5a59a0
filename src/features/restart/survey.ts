// Compares a workload's baseline with its sources as they are now.
import { pace } from "../../budget/current.ts";
import { describe } from "../../converge/target.ts";
import { Problem } from "../../problem.ts";
import { checkPattern } from "../../template/pattern.ts";
import { changeOf, sourceId, sourceIn, type Baseline, type Change, type Entry } from "./baseline.ts";
import type { Context } from "./context.ts";
import { variableFor } from "./reloader-marks.ts";
import { anchored, interestIn, type Rules } from "./rules.ts";

export interface Survey {
  changes: Change[];
  /** The baseline's entries after a restart, and until one. */
  after: Entry[];
  meanwhile: Entry[];
}

/** A source that is gone may be made again, so its entry stays. A pattern can match new names for ever, hence a limit. */
const MOST_GONE_BY_PATTERN = 16;

const warn = ({ runtime, cache, workload }: Context, reason: string, message: string) =>
  runtime.events.warning(cache.resource, workload, reason, message);

/** @param fresh reads the sources again, for a last look before a restart. */
export async function survey(context: Context, baseline: Baseline | undefined, fresh = false): Promise<Survey> {
  const { job, sources, details, digests, options } = context;
  const known = new Map(baseline?.sources.map((entry) => [entry.source, entry]));
  const result: Survey = { changes: [], after: [], meanwhile: [] };

  for (const rules of details.rules.map((each) => withoutBadPatterns(context, each))) {
    const { kind } = rules;
    const failure = sources.failureOf(kind, job.namespace);
    if (failure) throw failure;
    const used = keysUsed(context, rules);
    const named = new Set([...used.keys(), ...rules.names]);
    const remembered = [...known.keys()].map((id) => sourceIn("", id)).filter((source) => source.kind === kind);
    const others =
      rules.patterns.length > 0 ? [...sources.namesIn(job, kind), ...remembered.map(({ name }) => name)] : [];
    let gone = 0;

    for (const name of [...new Set([...named, ...others])].sort()) {
      await pace();
      const [id, source] = [sourceId(kind, name), { kind, namespace: job.namespace, name }];
      if (interestIn(rules, name, undefined, options) !== "listed" && !used.has(name)) continue;
      const metadata = sources.metadata(job, source);
      const interest = interestIn(rules, name, metadata, options);
      if (interest === "none" || (metadata && !sources.isSelected(metadata))) continue;
      if (metadata && sources.isKeyMaterial(kind, metadata)) {
        if (named.has(name))
          warn(context, "KeyMaterial", `${describe(source)} is key material, so it restarts nothing.`);
        continue;
      }

      const before = known.get(id);
      const contents = await sources.contents(job, source, fresh);
      if (!contents) {
        if (before && (named.has(name) || ++gone <= MOST_GONE_BY_PATTERN))
          for (const entries of [result.after, result.meanwhile]) entries.push(before);
        continue;
      }
      const entry = digests.entry(id, contents, interest === "listed" ? undefined : used.get(name));
      const isNew = options.reloadOnCreate && baseline && contents.createdAt >= Date.parse(baseline.at);
      const change = before ? changeOf(before, entry) : isNew ? { source: id, keys: [] } : undefined;
      result.after.push(entry);
      if (change) result.changes.push(change);
      if (!change || before) result.meanwhile.push(change && before ? before : entry);

      const mark = details.reloaderMarks?.get(variableFor(source));
      if (mark && mark !== contents.reloaderHash)
        warn(
          context,
          "MissedChange",
          `${describe(source)} has changed since Reloader last restarted this workload for it. If the Pods are older than that change, restart them.`,
        );
    }
  }
  return result;
}

/** The keys in use of each source of the kind. A source that is used whole has none. */
function keysUsed({ details }: Context, { kind }: Rules): Map<string, string[] | undefined> {
  const used = new Map<string, Set<string> | undefined>();
  for (const { name, keys } of details.uses.filter((use) => use.kind === kind)) {
    const all = used.has(name) ? used.get(name) : new Set<string>();
    for (const key of keys ?? []) all?.add(key);
    used.set(name, keys && all);
  }
  return new Map(Array.from(used, ([name, keys]) => [name, keys && [...keys]]));
}

function withoutBadPatterns(context: Context, rules: Rules): Rules {
  const patterns = rules.patterns.filter((pattern) => {
    try {
      checkPattern(anchored(pattern));
      return true;
    } catch (error) {
      if (!(error instanceof Problem) || error.reason !== "InvalidPattern") throw error;
      warn(context, "InvalidPattern", `an entry of the reload list is skipped. ${error.message}`);
      return false;
    }
  });
  return { ...rules, patterns };
}

/** A source or key without which a new Pod could not start, in words. */
export async function missingSource({ job, sources, details }: Context): Promise<string | undefined> {
  for (const use of details.uses.filter(({ kind, optional }) => !optional && sources.watches(kind))) {
    await pace();
    const source = { kind: use.kind, namespace: job.namespace, name: use.name };
    if (!sources.metadata(job, source)) return describe(source);
    const contents = use.keys && (await sources.contents(job, source));
    const key = contents && use.keys?.find((name) => !contents.keys.has(name));
    if (key) return `key "${key}" of ${describe(source)}`;
  }
  return undefined;
}
