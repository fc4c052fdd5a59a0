// What a schema cannot say. There is no admission webhook: the operator and `sealwright check` both apply these.
import { Problem, problemOf } from "../../../converge/problem.ts";
import { parseDuration } from "../../../kube/duration.ts";
import { cronOf } from "../sync/schedule.ts";
import { isSecretKey } from "../values/keys.ts";
import { checkPattern } from "../values/pattern.ts";
import type { DataFromEntry, ExternalSecretSpec, Template } from "./external-secret.ts";
import type { PushSecretSpec } from "./push-secret.ts";

type Faults = Generator<string>;

export function refuseFaults(faults: Iterable<string>): void {
  const found = [...faults].slice(0, 3);
  if (found.length > 0) throw new Problem("InvalidSpec", found.join(" "));
}

export function* failureOf(place: string, check: () => unknown): Faults {
  try {
    check();
  } catch (error) {
    yield `${place}: ${problemOf(error).message}`;
  }
}

function* durationFaults(place: string, text: string): Faults {
  if (parseDuration(text) === undefined)
    yield `${place} must be a duration such as 90s, 15m or 24h. There is no unit for days.`;
}

function* patternFaults(place: string, patterns: (string | undefined)[]): Faults {
  for (const pattern of patterns) if (pattern) yield* failureOf(place, () => checkPattern(pattern));
}

function* templateFaults(template: Template | undefined): Faults {
  for (const [index, { target }] of (template?.templateFrom ?? []).entries()) {
    if (!/^(data|labels|annotations)$/i.test(target))
      yield `templateFrom[${index}].target must be Data, Labels or Annotations.`;
  }
}

function* dataFromFaults(place: string, { extract, find, sourceRef, rewrite = [] }: DataFromEntry): Faults {
  if ([extract, find, sourceRef?.generatorRef].filter(Boolean).length !== 1) {
    yield `${place} needs exactly one of extract, find and sourceRef.generatorRef.`;
  }
  if (find && !find.name && !find.tags && !find.path) yield `${place}.find needs a name, tags or a path.`;
  yield* patternFaults(place, [find?.name?.regexp, ...rewrite.map(({ regexp }) => regexp?.source)]);
  if (rewrite.some(({ merge }) => merge?.strategy === "JSON" && !merge.into))
    yield `${place}: a JSON merge needs "into".`;
}

export function* externalSecretFaults(spec: ExternalSecretSpec): Faults {
  const { data = [], dataFrom = [], target, secretStoreRef, syncWindows } = spec;
  const { creationPolicy, deletionPolicy } = target;
  if (data.length + dataFrom.length === 0) yield "Set data or dataFrom.";
  if (deletionPolicy === "Delete" && !["Owner", "Orphan"].includes(creationPolicy)) {
    yield `deletionPolicy Delete needs a Secret of its own, which creationPolicy ${creationPolicy} does not give. Use Merge.`;
  }
  if (deletionPolicy === "Merge" && creationPolicy === "None")
    yield "deletionPolicy Merge needs a creationPolicy other than None.";
  yield* durationFaults("refreshInterval", spec.refreshInterval);
  yield* templateFaults(target.template);
  for (const [index, { schedule, duration }] of (syncWindows?.windows ?? []).entries()) {
    yield* durationFaults(`syncWindows.windows[${index}].duration`, duration);
    yield* failureOf(`syncWindows.windows[${index}]`, () => cronOf(schedule));
  }

  const noStore = "names no store. Set secretStoreRef or its sourceRef.storeRef.";
  const seen = new Set<string>();
  for (const [index, { secretKey, sourceRef }] of data.entries()) {
    if (!isSecretKey(secretKey)) yield `data[${index}].secretKey may hold only letters, digits and -._`;
    if (seen.has(secretKey) && deletionPolicy === "Retain")
      yield `data[${index}] repeats the secretKey "${secretKey}".`;
    seen.add(secretKey);
    if (sourceRef?.generatorRef) yield `data[${index}] has a generatorRef, which works only in dataFrom.`;
    else if (!(sourceRef?.storeRef ?? secretStoreRef)?.name) yield `data[${index}] ${noStore}`;
  }
  for (const [index, entry] of dataFrom.entries()) {
    yield* dataFromFaults(`dataFrom[${index}]`, entry);
    if (!entry.sourceRef?.generatorRef && !(entry.sourceRef?.storeRef ?? secretStoreRef)?.name)
      yield `dataFrom[${index}] ${noStore}`;
  }
}

export function* pushSecretFaults(spec: PushSecretSpec): Faults {
  const { secret, generatorRef } = spec.selector;
  if ([secret?.name, secret?.selector, generatorRef].filter(Boolean).length !== 1) {
    yield "selector needs exactly one of secret.name, secret.selector and generatorRef.";
  }
  if (
    spec.secretStoreRefs.length === 0 ||
    spec.secretStoreRefs.some(({ name, labelSelector }) => !name && !labelSelector)
  ) {
    yield "secretStoreRefs needs an entry, and each entry a name or a labelSelector.";
  }
  yield* durationFaults("refreshInterval", spec.refreshInterval);
  yield* templateFaults(spec.template);
  for (const [index, { match, rewrite = [], remoteKey, storeRef }] of (spec.dataTo ?? []).entries()) {
    yield* patternFaults(`dataTo[${index}]`, [match?.regexp, ...rewrite.map(({ regexp }) => regexp?.source)]);
    if (remoteKey && rewrite.length > 0) yield `dataTo[${index}] may have remoteKey or rewrite, not both.`;
    const listed = spec.secretStoreRefs.some(
      ({ name, kind, labelSelector }) => kind === storeRef?.kind && (labelSelector ?? name === storeRef.name),
    );
    if (storeRef?.name && !listed) yield `dataTo[${index}].storeRef must be one of secretStoreRefs.`;
  }
}
