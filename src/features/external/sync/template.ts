import type { Job } from "../../../converge/controller.ts";
import type { Reference } from "../../../converge/references.ts";
import { keysRead, render, type TemplateOptions } from "../../../template/render.ts";
import type { Template } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import type { Context } from "../context.ts";
import { decode } from "../values/decode.ts";
import { mapValues } from "../../../formats/json.ts";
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

/** One Go template of an object's `template` block. */
export interface TemplateEntry {
  field: keyof Rendered;
  name: string;
  source: string | Buffer;
  /** The output is a YAML map of several keys. Otherwise it is the value of the key `name`. */
  isMap?: boolean;
  from?: { place: string; decoding: From["valuesDecodingStrategy"] };
}

/** In the order in which they are rendered: `data` and `metadata` win over `templateFrom`. */
export async function templateEntries({ lookups }: Context, job: Job, template: Template): Promise<TemplateEntry[]> {
  const entries: TemplateEntry[] = [];
  for (const [index, written] of (template.templateFrom ?? []).entries()) {
    const place = `templateFrom[${index}]`;
    const field = written.target.toLowerCase() as keyof Rendered;
    const from = { place, decoding: written.valuesDecodingStrategy };
    for (const reference of referencesIn(written, job.namespace)) {
      for (const { key, templateAs } of reference.items) {
        const source = await within(place, () => lookups.value(job, job.namespace, reference, key));
        entries.push({ field, from, name: key, source, isMap: templateAs !== "Values" });
      }
    }
    if (written.literal !== undefined) entries.push({ field, from, name: place, source: written.literal, isMap: true });
  }
  const inline = { ...template.metadata, data: template.data };
  for (const field of ["data", "labels", "annotations"] as const)
    for (const [name, source] of Object.entries(inline[field] ?? {})) entries.push({ field, name, source });
  return entries;
}

export const templateOptions = ({ options }: Context, name: string): TemplateOptions => ({
  name,
  dialect: "external",
  delimiters: { left: options.templateLeftDelimiter, right: options.templateRightDelimiter },
});

/** The template that made each key of the data, and whether it used chance or the clock. */
export type Outputs = Map<string, Pick<TemplateEntry, "name" | "source"> & { varies: boolean }>;

/** The rendered keys that differ at each rendering, or that contain one of the values which are new. */
export function randomKeysIn(context: Context, outputs: Outputs, newKeys: ReadonlySet<string>): string[] {
  return [...outputs].flatMap(([key, { name, source, varies }]) => {
    const read = keysRead(source, templateOptions(context, name));
    return varies || (read === "all" ? newKeys.size > 0 : read.some((each) => newKeys.has(each))) ? [key] : [];
  });
}

export async function renderEntries(
  context: Context,
  entries: readonly TemplateEntry[],
  values: Values,
): Promise<Rendered & { salted: boolean; outputs: Outputs }> {
  const outputs: Outputs = new Map();
  const uses = { chance: false, clock: false };
  const result: Rendered = { data: new Map(), labels: new Map(), annotations: new Map() };
  for (const { field, name, source, isMap, from } of entries) {
    const put = async () => {
      const { output, uses: used } = await render(source, values, templateOptions(context, name));
      uses.chance ||= used.chance;
      uses.clock ||= used.clock;
      for (const [key, value] of isMap ? await keysAndValues(output) : [[name, output] as const]) {
        result[field].set(key, decode(value, from?.decoding));
        if (field === "data") outputs.set(key, { name, source, varies: used.chance || used.clock });
      }
    };
    await (from ? within(from.place, put) : put());
  }
  // For a template that reads the clock, every refresh has a new input.
  return { ...result, outputs, salted: uses.chance && !uses.clock };
}

/** What the template itself makes of the values. */
export const renderTemplate = async (context: Context, job: Job, template: Template, values: Values) =>
  renderEntries(context, await templateEntries(context, job, template), values);

const keysAndValues = async (output: Buffer) => (await import("../values/pairs.ts")).keysAndValues(output);
