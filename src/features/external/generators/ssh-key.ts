// Key pairs in OpenSSH's own formats (PROTOCOL.key, RFC 4253 and RFC 5656), which node:crypto does not write.
import { generateKeyPair, randomBytes, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import * as z from "zod";
import { onThread } from "../../../budget/threads.ts";
import { Problem } from "../../../problem.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.object({
  keyType: z.enum(["rsa", "ecdsa", "ed25519"]).default("rsa"),
  keySize: z.int().optional().describe("Bits: 2048 for rsa and 256 for ecdsa, unless set."),
  comment: z.string().optional(),
});
type Spec = z.infer<typeof schema>;

const generate = promisify(generateKeyPair);

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const strings = (...fields: (Buffer | string)[]): Buffer =>
  Buffer.concat(fields.flatMap((field) => [uint32(Buffer.byteLength(field)), Buffer.from(field)]));

/** The shortest two's complement form of a positive number. */
function mpint(bytes: Buffer): Buffer {
  const trimmed = bytes.subarray(bytes.findIndex((byte) => byte !== 0));
  return (trimmed[0] ?? 0) & 0x80 ? Buffer.concat([Buffer.alloc(1), trimmed]) : trimmed;
}

function partsOf({ privateKey }: { privateKey: KeyObject }): (name: string) => Buffer {
  const jwk = privateKey.export({ format: "jwk" });
  return (name) => Buffer.from(String(jwk[name]), "base64url");
}

async function makeKey({
  keyType,
  keySize,
}: Spec): Promise<{ type: string; open: (Buffer | string)[]; secret: (Buffer | string)[] }> {
  if (keyType === "ed25519") {
    const part = partsOf(await generate("ed25519"));
    return { type: "ssh-ed25519", open: [part("x")], secret: [part("x"), Buffer.concat([part("d"), part("x")])] };
  }
  if (keyType === "ecdsa") {
    const bits = [256, 384].find((size) => (keySize ?? 256) <= size) ?? 521;
    const part = partsOf(await generate("ec", { namedCurve: `P-${bits}` }));
    const open = [`nistp${bits}`, Buffer.concat([Buffer.of(4), part("x"), part("y")])];
    return { type: `ecdsa-sha2-nistp${bits}`, open, secret: [...open, mpint(part("d"))] };
  }
  const modulusLength = keySize ?? 2048;
  if (modulusLength < 1024 || modulusLength > 8192)
    throw new Problem("InvalidSpec", "an rsa keySize must be 1024 to 8192.");
  const part = partsOf(await onThread(() => generate("rsa", { modulusLength })));
  const numbers = (...names: string[]) => names.map((name) => mpint(part(name)));
  return { type: "ssh-rsa", open: numbers("e", "n"), secret: numbers("n", "e", "d", "qi", "p", "q") };
}

export const sshKey: GeneratorDefinition<Spec> = {
  kind: "SSHKey",
  plural: "sshkeys",
  field: "sshKeySpec",
  schema,
  async generate(spec) {
    const comment = spec.comment?.replace(/\s+/g, " ").trim() ?? "";
    const { type, open, secret } = await makeKey(spec);
    const blob = strings(type, ...open);
    const check = randomBytes(4);
    const section = Buffer.concat([check, check, strings(type, ...secret, comment)]);
    const padding = Buffer.from(Array.from({ length: -section.length & 7 }, (_, index) => index + 1));
    const file = Buffer.concat([
      Buffer.from("openssh-key-v1\0"),
      strings("none", "none", ""),
      uint32(1),
      strings(blob, Buffer.concat([section, padding])),
    ]);
    const lines = file.toString("base64").replace(/.{1,70}/g, "$&\n");
    const fence = (word: string) => `-----${word} OPENSSH PRIVATE KEY-----\n`;
    return {
      values: new Map([
        ["privateKey", Buffer.from(fence("BEGIN") + lines + fence("END"))],
        ["publicKey", Buffer.from(`${[type, blob.toString("base64"), comment].join(" ").trim()}\n`)],
      ]),
    };
  },
};
