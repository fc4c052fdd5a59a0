// Time-based one-time passwords, as in RFC 6238.
import { createHmac } from "node:crypto";
import * as z from "zod";
import { Problem } from "../../../problem.ts";
import { secretKeyRef } from "../../../remote/references.ts";
import type { GeneratorDefinition } from "./generator.ts";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const MAX_DIGITS = 18;

const schema = z.lazy(() =>
  z.object({
    secret: secretKeyRef.describe("The seed, in base32."),
    length: z.int().optional().describe("The number of digits. By default 6."),
    timePeriod: z.int().optional().describe("The seconds for which a code is valid. By default 30."),
    algorithm: z.string().optional().describe("Has no effect: the hash is always SHA-1."),
    when: z.string().meta({ format: "date-time" }).optional().describe("A fixed time, in place of the present."),
  }),
);

function seedIn(text: string): Buffer {
  const letters = text.replace(/\s|=+\s*$/g, "").toUpperCase();
  if (!/^[A-Z2-7]{2,1024}$/.test(letters)) throw new Problem("InvalidValue", "the seed is not base32.");
  const bits = letters.replace(/./g, (letter) => BASE32.indexOf(letter).toString(2).padStart(5, "0"));
  return Buffer.from(Array.from(bits.match(/.{8}/g) ?? [], (byte) => parseInt(byte, 2)));
}

export const mfa: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "MFA",
  plural: "mfas",
  field: "mfaSpec",
  schema,
  issuerOf: ({ secret, length, timePeriod, when }) => [secret, length, timePeriod, when],
  async generate({ secret, length = 0, timePeriod = 0, when }, { access }) {
    const [digits, period] = [length > 0 ? length : 6, timePeriod > 0 ? timePeriod : 30];
    const seconds = Math.floor((when ? Date.parse(when) : Date.now()) / 1000);
    if (digits > MAX_DIGITS) throw new Problem("InvalidSpec", `length must be at most ${MAX_DIGITS}.`);
    if (!(seconds >= 0))
      throw new Problem("InvalidSpec", "when must be a time since 1970, such as 2030-01-01T00:00:00Z.");
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(Math.floor(seconds / period)));
    const seed = seedIn((await access.secret(secret)).toString());
    const mac = createHmac("sha1", seed).update(counter).digest();
    const code = (mac.readUInt32BE(mac.readUInt8(19) & 0xf) & 0x7fffffff) % 10 ** digits;
    const left = period - (seconds % period);
    const values = new Map([
      ["token", Buffer.from(String(code).padStart(digits, "0"))],
      ["timeLeft", Buffer.from(String(left))],
    ]);
    return { values, changesAt: when ? undefined : (seconds + left) * 1000 };
  },
};
