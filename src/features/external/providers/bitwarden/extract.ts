// External Secrets Operator extracts a Bitwarden value with Go's yaml.v3, even if it is JSON, and prints what it read.
import { parseDocument, visit, type Scalar } from "yaml";
import { parseJson } from "../../../../formats/json.ts";
import { parseYamlWithinBudget } from "../../../../formats/yaml.ts";
import { Problem } from "../../../../problem.ts";
import { Fault } from "../../../../template/error.ts";
import { show } from "../../../../template/go/format.ts";
import { encode, toBuffer } from "../../../../template/go/runes.ts";
import { Dict, List, Struct, type Value } from "../../../../template/values.ts";
import { resolvePlain } from "../../../../template/yaml/scalars.ts";
import { toYaml } from "../../../../template/yaml/write.ts";
import type { Values } from "../../values/keys.ts";
import { documentOf } from "../documents.ts";

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d:\d\d)(\.\d*[1-9])?(?:\.?0*)(Z|[-+]\d\d:\d\d)?)?$/;

/** An unquoted date, which Go reads as a time. */
class Timestamp extends Struct {
  readonly type = "time.Time";

  constructor(
    private readonly day: string,
    private readonly time: string,
    private readonly zone: string,
  ) {
    super();
  }

  members = () => new Map<string, never>();
  plain = () => `${this.day}T${this.time}${this.zone}`;

  text(): string {
    const offset = this.zone.replace(":", "");
    return `${this.day} ${this.time} ${offset === "Z" ? "+0000 UTC" : `${offset} ${offset}`}`;
  }
}

function scalarOf({ source = "", type, tag }: Scalar): Value {
  if (tag?.endsWith(":binary")) return Buffer.from(source, "base64").toString("latin1");
  if (tag ? !/:(int|float|bool|null)$/.test(tag) : type !== "PLAIN") return encode(source);
  const [, day, time, fraction = "", zone] = TIMESTAMP.exec(source) ?? [];
  const isTime = day && /[Tt]/.test(source) === (zone !== undefined) && !Number.isNaN(Date.parse(day));
  if (isTime) return new Timestamp(day, (time ?? "00:00:00") + fraction, zone ?? "Z");
  const value = resolvePlain(source);
  return typeof value === "string" || /^(y|n|yes|no|on|off)$/i.test(source) ? encode(source) : value;
}

function valueOf(read: unknown, depth: number): Value {
  if (depth > 100) throw new Problem("InvalidValue", "the YAML is nested too deeply.");
  if (Array.isArray(read)) return new List(read.map((item) => valueOf(item, depth + 1)));
  if (!(read instanceof Map)) return read as Value;
  const entries = [...(read as Map<unknown, unknown>)].map(([key, item]) => {
    if (typeof key === "string") return [key, valueOf(item, depth + 1)] as const;
    throw new Problem("InvalidValue", "a nested key in the YAML is not a string. Put it in quotes.");
  });
  return new Dict(new Map(entries));
}

/** Nothing for a text that Go does not read as YAML. */
function readYaml(text: string): unknown {
  const document = parseDocument(text, { schema: "failsafe", merge: true, prettyErrors: false });
  if (document.errors.some(({ code }) => code !== "MULTIPLE_DOCS")) return undefined;
  visit(document, {
    Scalar(place, node, path) {
      // The merge key is a symbol by now.
      if (typeof node.value === "symbol") return;
      node.value = place === "key" && path.length === 3 ? encode(node.source ?? "") : scalarOf(node);
    },
  });
  try {
    return document.toJS({ mapAsMap: true }) ?? new Map();
  } catch {
    // An alias has no anchor, or there are too many.
    return undefined;
  }
}

function spell(value: Value): string {
  try {
    return value instanceof Dict ? toYaml(value, true).replace(/[ \n]+$/, "") : show(value);
  } catch (error) {
    throw error instanceof Fault
      ? new Problem("InvalidValue", `a nested value cannot be written: ${error.message}.`)
      : error;
  }
}

export function extract(bytes: Buffer): Values | undefined {
  const text = bytes.toString();
  const isJson = parseJson(text) !== undefined;
  // JSON has two escapes that Go's YAML lacks.
  const isOnlyJson =
    isJson && (text.match(/\\(u[\da-f]{2}|.)/gi) ?? []).some((each) => /^\\(\/|ud[89a-f])/i.test(each));
  const top = isOnlyJson ? undefined : valueOf(parseYamlWithinBudget(text, readYaml), 0);
  if (top instanceof Dict) {
    return new Map([...top.entries].map(([key, value]) => [toBuffer(key).toString(), toBuffer(spell(value))]));
  }
  if (isJson) return documentOf(bytes).fields();
  throw new Problem("InvalidValue", "the value is not a YAML or JSON map, so it cannot be extracted. Use data[].");
}
