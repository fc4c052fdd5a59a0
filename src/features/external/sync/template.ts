import type { Job } from "../../../converge/controller.ts";
import type { Reference } from "../../../converge/references.ts";
import { render } from "../../../template/render.ts";
import type { Template } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import type { Context } from "../context.ts";
import { decode } from "../values/decode.ts";
import { mapValues } from "../values/json.ts";
import type { Values } from "../values/keys.ts";

export interface Rendered {
  data: Values;
  labels: Values;
  annotations: Values;
}

type From = NonNullable<Template["templateFrom"]>[number];

/** Whether the template makes keys of its own, which may hold fetched values in another form. */
export const hidesValues = (template: Template | undefined): boolean =>
  Object.keys(template?.data ?? {}).length + (template?.templateFrom?.length ?? 0) > 0;

function referencesIn({ configMap, secret }: From, namespace: string) {
  const written = [["ConfigMap", configMap] as const, ["Secret", secret] as const];
  return written.flatMap(([kind, source]) => (source ? [{ kind, namespace, ...source }] : []));
}

export const templateSources = (template: Template | undefined, namespace: string): Reference[] =>
  (template?.templateFrom ?? []).flatMap((from) => referencesIn(from, namespace));

export const asStrings = (values: Values): Record<string, string> => Object.fromEntries(mapValues(values, String));

/** What the template itself makes of the values. `data` and `metadata` win over `templateFrom`. */
export async function renderTemplate(
  { options, lookups }: Context,
  job: Job,
  template: Template,
  values: Values,
): Promise<Rendered & { salted: boolean }> {
  const delimiters = { left: options.templateLeftDelimiter, right: options.templateRightDelimiter };
  const uses = { chance: false, clock: false };
  const run = async (name: string, source: string | Buffer) => {
    const rendered = await render(source, values, { name, dialect: "external", delimiters });
    uses.chance ||= rendered.uses.chance;
    uses.clock ||= rendered.uses.clock;
    return rendered.output;
  };
  const result: Rendered = { data: new Map(), labels: new Map(), annotations: new Map() };

  for (const [index, from] of (template.templateFrom ?? []).entries()) {
    const place = `templateFrom[${index}]`;
    const target = result[from.target.toLowerCase() as keyof Rendered];
    const put = (entries: Iterable<[string, Buffer]>) => {
      for (const [key, value] of entries) target.set(key, decode(value, from.valuesDecodingStrategy));
    };
    await within(place, async () => {
      for (const reference of referencesIn(from, job.namespace)) {
        for (const { key, templateAs } of reference.items) {
          const output = await run(key, await lookups.value(job, job.namespace, reference, key));
          put(templateAs === "Values" ? [[key, output]] : await keysAndValues(output));
        }
      }
      if (from.literal !== undefined) put(await keysAndValues(await run(place, from.literal)));
    });
  }
  const inline = {
    data: template.data,
    labels: template.metadata?.labels,
    annotations: template.metadata?.annotations,
  };
  for (const field of ["data", "labels", "annotations"] as const) {
    for (const [key, source] of Object.entries(inline[field] ?? {})) result[field].set(key, await run(key, source));
  }
  // For a template that reads the clock, every refresh has a new input.
  return { ...result, salted: uses.chance && !uses.clock };
}

const keysAndValues = async (output: Buffer) => (await import("../values/pairs.ts")).keysAndValues(output);
