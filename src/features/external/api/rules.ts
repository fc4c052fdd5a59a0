// What a schema cannot say. There is no admission webhook: the operator and `sealwright check` both apply these.
import { problemOf } from "../../../converge/errors.ts";
import { parseDuration } from "../../../formats/duration.ts";
import { Problem, type Path } from "../../../problem.ts";
import { cronOf } from "../sync/schedule.ts";
import { isSecretKey } from "../values/keys.ts";
import { checkPattern } from "../../../template/pattern.ts";
import type { DataFromEntry, ExternalSecretSpec, Template } from "./external-secret.ts";
import type { PushSecretSpec } from "./push-secret.ts";

/** Each one's `field` starts below the spec. */
type Faults = Generator<Problem>;

export function refuseFaults(faults: Iterable<Problem>): void {
  const found = [...faults].slice(0, 3).map(({ message }) => message);
  if (found.length > 0) throw new Problem("InvalidSpec", found.join(" "));
}

const fault = (field: Path, message: string) => new Problem("InvalidSpec", message, field);

/** A fault whose message starts with its field, such as `data[1].secretKey`. */
const at = (field: Path, rest: string) =>
  fault(
    field,
    field
      .map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`))
      .join("")
      .slice(1) + rest,
  );

/** What `check` throws, if anything. */
export function* failureOf(check: () => unknown, describe: (problem: Problem) => Problem): Faults {
  try {
    check();
  } catch (error) {
    yield describe(problemOf(error));
  }
}

function* durationFaults(field: Path, text: string): Faults {
  if (parseDuration(text) === undefined)
    yield at(field, " must be a duration such as 90s, 15m or 24h. There is no unit for days.");
}

function* patternFaults(field: Path, patterns: (string | undefined)[]): Faults {
  for (const pattern of patterns)
    if (pattern)
      yield* failureOf(
        () => checkPattern(pattern),
        ({ message }) => at(field, `: ${message}`),
      );
}

function* templateFaults(field: Path, template: Template | undefined): Faults {
  for (const [index, { target }] of (template?.templateFrom ?? []).entries()) {
    if (!/^(data|labels|annotations)$/i.test(target))
      yield fault(
        [...field, "templateFrom", index, "target"],
        `templateFrom[${index}].target must be Data, Labels or Annotations.`,
      );
  }
}

function* dataFromFaults(field: Path, { extract, find, sourceRef, rewrite = [] }: DataFromEntry): Faults {
  if ([extract, find, sourceRef?.generatorRef].filter(Boolean).length !== 1)
    yield at(field, " needs exactly one of extract, find and sourceRef.generatorRef.");
  if (find && !find.name && !find.tags && !find.path) yield at([...field, "find"], " needs a name, tags or a path.");
  yield* patternFaults(field, [find?.name?.regexp, ...rewrite.map(({ regexp }) => regexp?.source)]);
  if (rewrite.some(({ merge }) => merge?.strategy === "JSON" && !merge.into))
    yield at(field, ': a JSON merge needs "into".');
}

export function* externalSecretFaults(spec: ExternalSecretSpec): Faults {
  const { data = [], dataFrom = [], target, secretStoreRef, syncWindows } = spec;
  const { creationPolicy, deletionPolicy } = target;
  const policy = ["target", "deletionPolicy"];
  if (data.length + dataFrom.length === 0) yield fault([], "Set data or dataFrom.");
  if (deletionPolicy === "Delete" && !["Owner", "Orphan"].includes(creationPolicy))
    yield fault(
      policy,
      `deletionPolicy Delete needs a Secret of its own, which creationPolicy ${creationPolicy} does not give. Use Merge.`,
    );
  if (deletionPolicy === "Merge" && creationPolicy === "None")
    yield fault(policy, "deletionPolicy Merge needs a creationPolicy other than None.");
  yield* durationFaults(["refreshInterval"], spec.refreshInterval);
  yield* templateFaults(["target", "template"], target.template);
  for (const [index, { schedule, duration }] of (syncWindows?.windows ?? []).entries()) {
    const field = ["syncWindows", "windows", index];
    yield* durationFaults([...field, "duration"], duration);
    yield* failureOf(
      () => cronOf(schedule),
      ({ message }) => at(field, `: ${message}`),
    );
  }

  const noStore = " names no store. Set secretStoreRef or its sourceRef.storeRef.";
  const seen = new Set<string>();
  for (const [index, { secretKey, sourceRef }] of data.entries()) {
    const field = ["data", index];
    if (!isSecretKey(secretKey)) yield at([...field, "secretKey"], " may hold only letters, digits and -._");
    if (seen.has(secretKey) && deletionPolicy === "Retain") yield at(field, ` repeats the secretKey "${secretKey}".`);
    seen.add(secretKey);
    if (sourceRef?.generatorRef) yield at(field, " has a generatorRef, which works only in dataFrom.");
    else if (!(sourceRef?.storeRef ?? secretStoreRef)?.name) yield at(field, noStore);
  }
  for (const [index, entry] of dataFrom.entries()) {
    yield* dataFromFaults(["dataFrom", index], entry);
    if (!entry.sourceRef?.generatorRef && !(entry.sourceRef?.storeRef ?? secretStoreRef)?.name)
      yield at(["dataFrom", index], noStore);
  }
}

export function* pushSecretFaults(spec: PushSecretSpec): Faults {
  const { secretStoreRefs: stores, selector } = spec;
  if ([selector.secret?.name, selector.secret?.selector, selector.generatorRef].filter(Boolean).length !== 1)
    yield at(["selector"], " needs exactly one of secret.name, secret.selector and generatorRef.");
  if (stores.length === 0 || stores.some(({ name, labelSelector }) => !name && !labelSelector))
    yield at(["secretStoreRefs"], " needs an entry, and each entry a name or a labelSelector.");
  yield* durationFaults(["refreshInterval"], spec.refreshInterval);
  yield* templateFaults(["template"], spec.template);
  for (const [index, { match, rewrite = [], remoteKey, storeRef }] of (spec.dataTo ?? []).entries()) {
    const field = ["dataTo", index];
    yield* patternFaults(field, [match?.regexp, ...rewrite.map(({ regexp }) => regexp?.source)]);
    if (remoteKey && rewrite.length > 0) yield at(field, " may have remoteKey or rewrite, not both.");
    const listed = stores.some(
      ({ name, kind, labelSelector }) => kind === storeRef?.kind && (labelSelector ?? name === storeRef.name),
    );
    if (storeRef?.name && !listed) yield at([...field, "storeRef"], " must be one of secretStoreRefs.");
  }
}
