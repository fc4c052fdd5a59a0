import { isUtf8 } from "node:buffer";
import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes, scrypt } from "node:crypto";
import { onThread } from "../../budget/threads.ts";
import { Fault } from "../error.ts";
import { fromBuffer, toBuffer } from "../go/runes.ts";
import { inWorker } from "../worker-client.ts";
import { strictBase64 } from "./encodings.ts";
import { fn, sized, string, variadic, type Functions } from "./signature.ts";

const digest = (algorithm: string) =>
  fn([string], (bytes) => createHash(algorithm).update(bytes, "latin1").digest("hex"));

function adler32(bytes: string): string {
  let [low, high] = [1, 0];
  for (const byte of toBuffer(bytes)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

// Sprig returns its complaints about the input as the value, here and in htpasswd and derivePassword.
async function bcrypt(bytes: string): Promise<string> {
  const password = toBuffer(bytes);
  if (password.length > 72) return "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes";
  if (!isUtf8(password)) throw new Fault("the password is not UTF-8");
  return inWorker("bcrypt", { password: password.toString() });
}

/** Sprig takes two arguments, and External Secrets Operator three. Any algorithm but "sha" means bcrypt. */
function htpasswd(user: string, password: string, [algorithm, ...extra]: string[]): string | Promise<string> {
  if (extra.length > 0) throw new Fault(`takes 2 or 3 arguments, and got ${extra.length + 3}`);
  if (user.includes(":")) return Promise.resolve(`invalid username: ${user}`);
  if (algorithm === "sha") return `${user}:{SHA}${createHash("sha1").update(password, "latin1").digest("base64")}`;
  return bcrypt(password).then((hash) => `${user}:${hash}`);
}

function aesKey(password: string): Buffer {
  return toBuffer(password.slice(0, 32).padEnd(32, "\0"));
}

function encryptAes(password: string, plaintext: string): string {
  if (!plaintext) return "";
  const iv = randomBytes(16);
  const cipher = createCipheriv("aes-256-cbc", aesKey(password), iv);
  return Buffer.concat([iv, cipher.update(plaintext, "latin1"), cipher.final()]).toString("base64");
}

function decryptAes(password: string, text: string): string {
  if (!text) return "";
  const bytes = strictBase64(text);
  try {
    const cipher = createDecipheriv("aes-256-cbc", aesKey(password), bytes.subarray(0, 16));
    return fromBuffer(Buffer.concat([cipher.update(bytes.subarray(16)), cipher.final()]));
  } catch {
    throw new Fault("the password is wrong or the text is damaged");
  }
}

// The patterns and alphabets of the Master Password algorithm.
const longPatterns = [
  "Cvcv Cvcv Cvcv",
  "Cvcc Cvcv Cvcv",
  "Cvcv Cvcc Cvcv",
  "Cvcv Cvcv Cvcc",
  "Cvcc Cvcc Cvcv",
  "Cvcv Cvcc Cvcc",
  "Cvcc Cvcv Cvcc",
]
  .map((pattern) => pattern.split(" "))
  .flatMap((syllables) => [1, 2, 3].map((at) => syllables.toSpliced(at, 0, "no").join("")));
const patterns = new Map([
  ["maximum", [`ano${"x".repeat(17)}`, `a${"x".repeat(17)}no`]],
  ["long", longPatterns],
  ["medium", ["CvcnoCvc", "CvcCvcno"]],
  ["short", ["Cvcn"]],
  ["basic", ["aaanaaan", "aannaaan", "aaannaaa"]],
  ["pin", ["nnnn"]],
]);
const letters = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz";
const alphabets = new Map([
  ["C", letters.slice(10, 31)],
  ["c", letters.slice(31)],
  ["v", "aeiou"],
  ["a", letters],
  ["n", "0123456789"],
  ["o", "@&%?,=[]_:-+*$#!'^~;()/."],
  ["x", `${letters}0123456789!@#$%^&*()`],
]);

async function derivePassword(counter: bigint, kind: string, password: string, user: string, site: string) {
  const choices = patterns.get(kind);
  if (!choices) return `cannot find password template ${kind}`;
  const uint32 = (n: number | bigint) =>
    Buffer.from(BigInt.asUintN(32, BigInt(n)).toString(16).padStart(8, "0"), "hex");
  const scoped = (name: string) =>
    Buffer.concat([toBuffer("com.lyndir.masterpassword"), uint32(name.length), toBuffer(name)]);
  const key = await onThread(
    () =>
      new Promise<Buffer>((resolve, reject) => {
        const cost = { N: 32768, r: 8, p: 2, maxmem: 64 << 20 };
        scrypt(toBuffer(password), scoped(user), 64, cost, (error, derived) =>
          error ? reject(error) : resolve(derived),
        );
      }),
  );
  const seed = createHmac("sha256", key).update(scoped(site)).update(uint32(counter)).digest();
  const pick = (from: ArrayLike<string>, index: number) => from[seed.readUInt8(index) % from.length] ?? "";
  return Array.from(pick(choices, 0), (symbol, index) => pick(alphabets.get(symbol) ?? "", index + 1)).join("");
}

export const cryptoFunctions: Functions = {
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: fn([string], adler32),
  bcrypt: fn([string], bcrypt),
  htpasswd: variadic([string, string], string, htpasswd),
  encryptAES: fn([string, string], encryptAes),
  decryptAES: fn([string, string], decryptAes),
  derivePassword: fn([sized("uint32"), string, string, string, string], derivePassword),
};
