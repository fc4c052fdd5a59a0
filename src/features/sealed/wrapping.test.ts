import { generateIdentity, identityToRecipient } from "age-encryption";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "../../problem.ts";
import { storedKeyOf, withStoredKey } from "./key-secret.ts";
import { newKeySecret } from "./new-key.ts";
import { Wrapping } from "./wrapping.ts";

test("a wrapped key with any byte changed, or cut anywhere, gives the same key or a message", async () => {
  const identity = await generateIdentity();
  const wrapping = new Wrapping({ wrappers: [await identityToRecipient(identity)], identities: [identity] });
  const clear = await newKeySecret({ bits: 2048, validForMs: 60_000 }, "key", {});
  const wrapped = await wrapping.wrap(clear);
  expect(await wrapping.unwrap(wrapped)).toEqual(clear);

  const bytes = storedKeyOf(wrapped);
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.option(fc.nat(255)), async (at, byte) => {
      const damaged = byte === null ? bytes.subarray(0, at) : Buffer.from(bytes).fill(byte, at, at + 1);
      const result = await wrapping.unwrap(withStoredKey(wrapped, damaged)).catch((error) => error);
      if (result instanceof Problem) expect(result.reason).toBe("KmsError");
      else expect(result).toEqual(clear);
    }),
    { seed: 1, numRuns: 150 },
  );
});
