import { randomInt, randomUUID } from "node:crypto";
import * as z from "zod";
import { pace } from "../../../budget/current.ts";
import { Problem } from "../../../problem.ts";
import type { GeneratorDefinition } from "./generator.ts";

export const MAX_LENGTH = 4096;
export const LOWER = "abcdefghijklmnopqrstuvwxyz";
export const DIGITS = "0123456789";
const SYMBOLS = '~!@#$%^&*()_+`-={}|[]\\:"<>?,./';

const schema = z.object({
  length: z.int().default(24),
  digits: z.int().optional().describe("How many. Without it, a quarter of the length."),
  symbols: z.int().optional().describe("How many. Without it, a quarter of the length."),
  symbolCharacters: z.string().optional(),
  noUpper: z.boolean().default(false),
  allowRepeat: z.boolean().default(false),
  encoding: z.enum(["base64", "base64url", "base32", "hex", "raw"]).default("raw"),
  secretKeys: z.array(z.string()).optional().describe("One password for each. Without it, the key is `password`."),
});
type Spec = z.infer<typeof schema>;

const invalid = (message: string) => new Problem("InvalidSpec", message);

function makePassword(spec: Spec): string {
  const length = spec.length || 24;
  const { digits = length >> 2, symbols = length >> 2 } = spec;
  const letters = length - digits - symbols;
  if (length > MAX_LENGTH || Math.min(digits, symbols, letters) < 0) {
    throw invalid(`length must be 1 to ${MAX_LENGTH}, and at least digits and symbols together.`);
  }
  const classes = [
    ["symbols", symbols, spec.symbolCharacters || SYMBOLS],
    ["digits", digits, DIGITS],
    ["letters", letters, spec.noUpper ? LOWER : LOWER + LOWER.toUpperCase()],
  ] as const;
  const chosen: string[] = [];
  for (const [name, count, alphabet] of classes) {
    const used = new Set(spec.allowRepeat ? [] : chosen);
    const pool = [...new Set(alphabet)].filter((character) => !used.has(character));
    if (!spec.allowRepeat && count > pool.length) {
      throw invalid(`${count} different ${name} are needed, and there are ${pool.length}. Set allowRepeat: true.`);
    }
    for (let drawn = 0; drawn < count; drawn++) {
      const at = randomInt(pool.length);
      chosen.splice(
        randomInt(chosen.length + 1),
        0,
        ...(spec.allowRepeat ? pool.slice(at, at + 1) : pool.splice(at, 1)),
      );
    }
  }
  return chosen.join("");
}

function base32(bytes: Buffer): string {
  const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, "0")).join("");
  const text = bits.replace(/.{1,5}/g, (group) =>
    `${LOWER.toUpperCase()}234567`.charAt(parseInt(group.padEnd(5, "0"), 2)),
  );
  return text.padEnd(Math.ceil(text.length / 8) * 8, "=");
}

export const encodings: Record<Spec["encoding"], (bytes: Buffer) => string> = {
  raw: (bytes) => bytes.toString(),
  hex: (bytes) => bytes.toString("hex"),
  base64: (bytes) => bytes.toString("base64"),
  base64url: (bytes) => bytes.toString("base64").replaceAll("+", "-").replaceAll("/", "_"),
  base32,
};

export const password: GeneratorDefinition<Spec> = {
  kind: "Password",
  plural: "passwords",
  field: "passwordSpec",
  independentKeys: true,
  schema,
  async generate(spec) {
    const keys = spec.secretKeys?.length ? spec.secretKeys : ["password"];
    if (keys.length > 100) throw invalid("secretKeys may list 100 keys at most.");
    const values = new Map<string, Buffer>();
    for (const key of keys) {
      await pace();
      values.set(key, Buffer.from(encodings[spec.encoding](Buffer.from(makePassword(spec)))));
    }
    return { values };
  },
};

export const uuid: GeneratorDefinition<object> = {
  kind: "UUID",
  plural: "uuids",
  field: "uuidSpec",
  schema: z.object({}),
  generate: () => Promise.resolve({ values: new Map([["uuid", Buffer.from(randomUUID())]]) }),
};
