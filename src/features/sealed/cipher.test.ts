import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprintOf, sealValue } from "./cipher.ts";
import { hintFor, readHints, writeHints } from "./hints.ts";
import { PrivateKey } from "./private-key.ts";
import { rateLimit } from "./rate-limit.ts";
import { scopeAnnotations, SCOPES } from "./scope.ts";
import { labelOf, unseal } from "./unseal.ts";

const SEEDED = { seed: 3, numRuns: 60 };
const pairs = Array.from({ length: 2 }, () => generateKeyPairSync("rsa", { modulusLength: 2048 }));
const keys = pairs.map(({ privateKey }) => new PrivateKey(privateKey));
const metadata = { namespace: "prod", name: "db" };

test("any bytes come back as they were sealed, in any scope, under any key, with line breaks or without", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.uint8Array(),
      fc.constantFrom(...SCOPES),
      fc.nat(1),
      fc.constantFrom("", "\n", "\r\n"),
      async (value, scope, index, lineBreak) => {
        const scoped = { ...metadata, annotations: scopeAnnotations(scope) };
        const a = sealValue(pairs[index].publicKey, labelOf(scoped), value).replace(/.{64}/g, `$&${lineBreak}`);
        expect(await unseal(scoped, { encryptedData: { a } }, keys)).toEqual({
          values: new Map([["a", Buffer.from(value)]]),
          usedKeys: [fingerprintOf(pairs[index].publicKey)],
        });
      },
    ),
    SEEDED,
  );
});

test("no flipped bit, cut or random text ever opens, or fails as anything but a Problem", async () => {
  const whole = Buffer.from(sealValue(pairs[0].publicKey, "prod/db", Buffer.from("value")), "base64");
  const at = fc.nat(whole.length - 1);
  const spoilt = fc.oneof(
    fc
      .tuple(at, fc.nat(7))
      .map(([index, bit]) => whole.map((byte, each) => (each === index ? byte ^ (1 << bit) : byte)).toString("base64")),
    at.map((length) => whole.subarray(0, length).toString("base64")),
    fc.string(),
  );
  await fc.assert(
    fc.asyncProperty(spoilt, async (a) => {
      await expect(unseal(metadata, { encryptedData: { a } }, keys)).rejects.toMatchObject({
        reason: "DecryptionFailed",
      });
    }),
    SEEDED,
  );
});

test("a hint picks the key at the first try, and is dropped once its ciphertext is replaced", async () => {
  let decryptions = 0;
  const counted = pairs.map(({ privateKey }) => new PrivateKey(privateKey, () => decryptions++));
  const a = sealValue(pairs[1].publicKey, "prod/db", Buffer.from("1"));
  const annotation = writeHints(new Map([["a", hintFor(keys[1].fingerprint, "prod/db", a)]]));
  await unseal(
    { ...metadata, annotations: { "sealwright.dev/sealed-with": annotation } },
    { encryptedData: { a } },
    counted,
  );
  expect(decryptions).toBe(1);
  expect(readHints(annotation, new Map([["a", "AAAA"]])).size).toBe(0);
  fc.assert(
    fc.property(fc.json(), (values) => readHints(`{"v":1,"values":${values}}`, new Map([["a", a]])).size === 0),
    SEEDED,
  );
});

test("the rate limit allows a burst, then the rate, for each caller alone", () => {
  let time = 0;
  const admits = rateLimit(2, 2, () => time);
  expect(["a", "a", "a", "a", "b"].map((caller) => admits(caller))).toEqual([true, true, true, false, true]);
  time += 500;
  expect([admits("a"), admits("a")]).toEqual([true, false]);
});
