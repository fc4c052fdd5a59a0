import type { Job } from "../../../converge/controller.ts";
import { kindTopic } from "../../../converge/topics.ts";
import { SECRETS, type ObjectMeta } from "../../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../../kube/selector.ts";
import { isTrackingAnnotation, isTrackingLabel } from "../../../kube/tracking.ts";
import { Problem } from "../../../problem.ts";
import { keysRead } from "../../../template/render.ts";
import type { PushSecretSpec } from "../api/push-secret.ts";
import type { Context } from "../context.ts";
import { asStrings, randomKeysIn, renderTemplate, templateEntries, templateOptions } from "../sync/template.ts";
import type { Source } from "./deliveries.ts";

/** The Secrets that the selector picks, as far as the watch has seen them. Key material is never picked. */
export function selectedSecrets(
  { runtime, lookups }: Context,
  job: Job,
  { secret }: PushSecretSpec["selector"],
): ObjectMeta[] {
  const { namespace } = job;
  const { name, selector } = secret ?? {};
  if (name) return [lookups.metadataOf(job, { kind: "Secret", namespace, name }) ?? { name }];
  if (!selector) return [];
  job.dependsOn(kindTopic("Secret", namespace));
  return Array.from(runtime.metadata(SECRETS).values(namespace), ({ metadata }) => metadata)
    .filter(
      (metadata) => matchesLabels(requirementsOf(selector), metadata.labels) && !runtime.guard.isKeyMaterial(metadata),
    )
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** Our annotations and kubectl's describe the source alone. A deployer would prune a copy that has its tracking marks. */
const isPortable = (key: string) =>
  !/^(sealwright\.dev|kubectl\.kubernetes\.io)\//.test(key) && !isTrackingAnnotation(key);

const only = (marks: Record<string, string>, wanted: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(marks).filter(([key]) => wanted(key)));

export async function readSecrets({ runtime }: Context, job: Job, selected: readonly ObjectMeta[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const { name } of selected) {
    const reference = { kind: "Secret", namespace: job.namespace, name } as const;
    const read = () => runtime.references.read(job, job.namespace, reference);
    const secret = (await read()) ?? (await runtime.writer.settle(reference).then(read));
    if (!secret) throw new Problem("SourceDeleted", `the source, Secret "${name}", does not exist.`);
    const { labels = {}, annotations = {} } = secret.metadata;
    sources.push({
      data: new Map(secret.data),
      type: secret.type,
      labels: only(labels, (key) => !isTrackingLabel(key)),
      annotations: only(annotations, isPortable),
      tracking: { labels: only(labels, isTrackingLabel), annotations: only(annotations, isTrackingAnnotation) },
    });
  }
  return sources;
}

/** A template lays its keys over the source's. */
export async function applyTemplate(
  context: Context,
  job: Job,
  { template }: PushSecretSpec,
  source: Source,
): Promise<Source> {
  if (!template) return source;
  const { data, labels, annotations, outputs } = await renderTemplate(context, job, template, source.data);
  return {
    ...source,
    data: new Map([...source.data, ...data]),
    randomKeys: context.runtime.preview && randomKeysIn(context, outputs, new Set()),
    type: template.type || "Opaque",
    labels: { ...source.labels, ...asStrings(labels) },
    annotations: { ...source.annotations, ...asStrings(annotations) },
  };
}

/** For each of the PushSecret's templates, the source's keys that it may read. */
export async function keysReadByTemplates(context: Context, job: Job, { template }: PushSecretSpec) {
  const entries = template ? await templateEntries(context, job, template) : [];
  return entries.map(({ name, source }) => keysRead(source, templateOptions(context, name)));
}
