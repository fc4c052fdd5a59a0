import { isDeepStrictEqual } from "node:util";
import { InputError } from "./error.ts";
import { parseManifests, type Manifest } from "./manifest.ts";
import { toJson, toYaml } from "./print.ts";
import { Source } from "./source.ts";
import type { Entry, MappingNode, Span, Value } from "./tree.ts";

/** A JSON merge patch: text sets a field, and null removes it. */
export interface Patch {
  [field: string]: string | null | Patch;
}

type Splice = Span & { text: string };

/**
 * The bytes of a file with some of its objects patched, and nothing else changed: not a comment, a quote, a line end
 * or the encoding. The result is parsed again, and refused unless it means exactly what was asked for.
 *
 * @param manifests all the objects of the file.
 */
export function editManifests(source: Source, manifests: Manifest[], patches: ReadonlyMap<Manifest, Patch>): Buffer {
  const bytes = patchMappings(source, new Map([...patches].map(([{ root }, patch]) => [root, patch])));

  const actual = reread(new Source(source.name, bytes));
  const wrong = manifests.findIndex(
    (manifest, index) => !isDeepStrictEqual(actual[index]?.value, merge(manifest.value, patches.get(manifest) ?? {})),
  );
  if (wrong < 0) return bytes;
  throw new InputError(
    source.name,
    manifests[wrong]?.line(),
    "this object cannot be edited without changing something else. Write out the anchors and aliases that it shares",
  );
}

/** As `editManifests`, for mappings at any depth. The caller must parse the result, and check that it is what was meant. */
export function patchMappings(source: Source, patches: ReadonlyMap<MappingNode, Patch>): Buffer {
  const editor = new Editor(source);
  for (const [mapping, patch] of patches) editor.patch(mapping, patch);
  return source.encode(editor.result());
}

function reread(source: Source): Manifest[] {
  try {
    return parseManifests(source, { skipOthers: true });
  } catch {
    return [];
  }
}

function merge(value: Value | undefined, patch: Patch): Value {
  const fields = new Map(typeof value === "object" && value && !Array.isArray(value) ? Object.entries(value) : []);
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) fields.delete(key);
    else fields.set(key, typeof change === "string" ? change : merge(fields.get(key), change));
  }
  return Object.fromEntries(fields);
}

class Editor {
  readonly #splices: Splice[] = [];
  readonly #text: string;
  readonly #newline: string;

  constructor(source: Source) {
    this.#text = source.text;
    this.#newline = source.newline;
  }

  result(): string {
    // The sort is stable, so text added to a nested mapping stays ahead of text added to its parent at the same place.
    const splices = this.#splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
    const pieces = splices.map(
      ({ start, text }, index) => this.#text.slice(splices[index - 1]?.end ?? 0, start) + text,
    );
    return pieces.join("") + this.#text.slice(splices.at(-1)?.end ?? 0);
  }

  patch(mapping: MappingNode, patch: Patch): void {
    const own = new Map([...mapping.entries].filter(([, entry]) => !entry.inherited));
    const removed = new Set<Entry>();
    const added: [string, Value][] = [];
    for (const [key, change] of Object.entries(patch)) {
      const entry = own.get(key);
      if (change === null) {
        if (entry) removed.add(entry);
      } else if (!entry) added.push([key, typeof change === "string" ? change : merge(undefined, change)]);
      else if (typeof change === "string") this.#setText(mapping, entry, change);
      else if (entry.value.kind === "mapping" && survives(entry.value, change)) this.patch(entry.value, change);
      else this.#setMapping(mapping, entry, merge(undefined, change));
    }
    const entries = [...own.values()].sort((a, b) => a.key.start - b.key.start);
    if (mapping.flow) this.#editFlow(entries, removed, added);
    else this.#editBlock(mapping, entries, removed, added);
  }

  #setText(parent: MappingNode, { value }: Entry, text: string): void {
    const quote = this.#text.charAt(value.start);
    if (value.kind === "scalar" && value.value === text) return;
    let written = parent.flow || quote === '"' ? toJson(text) : toYaml(text, { blocks: false }).trimEnd();
    if (quote === "'" && /^[ -~]*$/.test(text)) written = `'${text.replaceAll("'", "''")}'`;
    if (value.start === value.end) {
      const colon = this.#skipBlanksBefore(value.start);
      this.#splices.push({ start: colon, end: colon, text: ` ${written}` });
    } else this.#splices.push({ start: value.start, end: value.end, text: written });
  }

  /** Replaces the whole of a value that is null, empty, or loses all its entries. */
  #setMapping(parent: MappingNode, { key, value }: Entry, fields: Value): void {
    if (parent.flow) {
      this.#splices.push({ start: value.start, end: value.end, text: this.#json(fields, key) });
      return;
    }
    const afterColon = this.#text.indexOf(":", key.end) + 1;
    const empty = isDeepStrictEqual(fields, {});
    const lines = empty ? "" : this.#block(fields, this.#column(key.start) + 2);
    const lineEnd = this.#lineEnd(value.end);
    const ownLines = value.kind === "mapping" && !value.flow && this.#lineStart(value.start) > key.start;
    const start = ownLines ? this.#previousLineEnd(value.start) : this.#skipBlanksBefore(value.start);
    if (empty) this.#splices.push({ start: afterColon, end: afterColon, text: " {}" });
    this.#splices.push({ start, end: ownLines ? lineEnd : Math.max(value.end, start), text: "" });
    this.#splices.push({ start: lineEnd, end: lineEnd, text: lines });
  }

  #editBlock(mapping: MappingNode, entries: Entry[], removed: Set<Entry>, added: [string, Value][]): void {
    for (const { key, value } of removed) {
      const end = this.#lineEnd(value.end);
      // At the start of the file or after a list's dash there is no line end to take along, so what follows moves up.
      if (this.#lineStart(key.start) === 0 || this.#indentOf(key) === undefined)
        this.#splices.push({ start: key.start, end: end + this.#text.slice(end).search(/\S|$/), text: "" });
      else this.#splices.push({ start: this.#previousLineEnd(key.start), end, text: "" });
    }
    if (added.length === 0) return;
    const end = this.#lineEnd(mapping.end);
    const column = this.#column(entries[0]?.key.start ?? mapping.start);
    this.#splices.push({ start: end, end, text: this.#block(Object.fromEntries(added), column) });
  }

  #editFlow(entries: Entry[], removed: Set<Entry>, added: [string, Value][]): void {
    const firstKept = entries.findIndex((entry) => !removed.has(entry));
    entries.forEach((entry, index) => {
      if (!removed.has(entry)) return;
      // An entry takes the comma before it along, or the one after it when no kept entry is before it.
      const start = index > firstKept ? entries[index - 1]?.value.end : entry.key.start;
      const end = index > firstKept ? entry.value.end : entries[index + 1]?.key.start;
      if (start !== undefined && end !== undefined) this.#splices.push({ start, end, text: "" });
    });
    const last = entries.at(-1);
    if (!last) return;
    const indent = this.#indentOf(last.key);
    const space = this.#text.charAt(last.value.start - 1) === " " ? " " : "";
    const separator = indent === undefined ? space : this.#newline + indent;
    const text = added.map(([key, value]) => `,${separator}${toJson(key)}:${space}${this.#json(value, last.key)}`);
    this.#splices.push({ start: last.value.end, end: last.value.end, text: text.join("") });
  }

  /** Lines of YAML, each with the line end before it, to follow the end of another line. */
  #block(fields: Value, column: number): string {
    const lines = toYaml(fields, { blocks: false }).trimEnd().split("\n");
    return lines.map((line) => this.#newline + " ".repeat(column) + line).join("");
  }

  /** JSON that is laid out as the entry beside it is: on one line, or indented. */
  #json(value: Value, beside: Span): string {
    const indent = this.#indentOf(beside);
    if (indent === undefined) return toJson(value);
    const step = /^[ \t]+(?=\S)/m.exec(this.#text)?.[0] ?? "  ";
    return toJson(value, step).replaceAll("\n", this.#newline + indent);
  }

  /** Undefined unless the span is the first thing on its line. */
  #indentOf({ start }: Span): string | undefined {
    const before = this.#text.slice(this.#lineStart(start), start);
    return before.trim() === "" ? before : undefined;
  }

  #column(offset: number): number {
    return offset - this.#lineStart(offset);
  }

  #skipBlanksBefore(offset: number): number {
    while (/[ \t]/.test(this.#text.charAt(offset - 1))) offset--;
    return offset;
  }

  #lineStart(offset: number): number {
    while (/[^\r\n]/.test(this.#text.charAt(offset - 1))) offset--;
    return offset;
  }

  #lineEnd(offset: number): number {
    while (/[^\r\n]/.test(this.#text.charAt(offset))) offset++;
    return offset;
  }

  #previousLineEnd(offset: number): number {
    const start = this.#lineStart(offset);
    return start - (this.#text.startsWith("\r\n", start - 2) ? 2 : 1);
  }
}

/** Whether any entry of a mapping is still there after a patch. */
function survives(mapping: MappingNode, patch: Patch): boolean {
  const changes = new Map(Object.entries(patch));
  return [...mapping.entries.keys()].some((key) => changes.get(key) !== null);
}
