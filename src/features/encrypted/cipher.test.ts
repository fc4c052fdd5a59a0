import fc from "fast-check";
import { expect, test } from "vitest";
import { encryptFor, newKeyPair, openBox, openerFor, packKms, sealBox, unpack } from "./cipher.ts";
import { decryptAll } from "./decrypt.ts";

const runs = { seed: 6, numRuns: 100 };
const open = (pair, ciphertext) => {
  const envelope = unpack(ciphertext);
  return typeof envelope === "string" || envelope.suite !== "curve25519" ? undefined : openerFor(pair)(envelope);
};

test.for([
  ["", "1c9fed3762e21e7b47c007f1ab8d7876c9b22765ae3fe5"],
  ["projects/p/locations/global/keyRings/r/cryptoKeys/k", "2e96aa6a8887fe96c353eb3f0ae059d0dc762dffadd2da"],
])("the inner layer gives secreter's bytes for the context %j", ([context, expected]) => {
  const [key, bound] = [Buffer.alloc(32, 7), Buffer.from(context)];
  expect(sealBox(key, bound, Buffer.from("made-up")).toString("hex")).toBe(expected);
  expect(openBox(key, bound, Buffer.from(expected, "hex")).toString()).toBe("made-up");
});

test("any bytes come back, even after a wrong key was tried; a changed bit is refused", () => {
  const [right, wrong] = [newKeyPair(), newKeyPair()];
  const property = fc.property(fc.uint8Array(), fc.nat(), (value, bit) => {
    const ciphertext = encryptFor(right.publicKey, value);
    expect(ciphertext).toHaveLength(value.length + 49);
    expect(open(wrong, ciphertext)).toBeUndefined();
    expect(open(right, ciphertext)).toEqual(Buffer.from(value));
    ciphertext[(bit >> 3) % ciphertext.length] ^= 1 << (bit % 8);
    expect(open(right, ciphertext)).toBeUndefined();
  });
  fc.assert(property, runs);
});

test("a sender's key of low order is refused", () => {
  const pair = newKeyPair();
  const zero = Buffer.alloc(32);
  const sealed = sealBox(zero, Buffer.concat([pair.publicKey, zero]), Buffer.from("x"));
  expect(open(pair, Buffer.concat([Buffer.of(0), zero, sealed]))).toBeUndefined();
});

test("a KMS envelope has a little-endian length, which must fit", () => {
  const envelope = { suite: "awskms", header: Buffer.alloc(258, 1), sealed: Buffer.alloc(16, 2) };
  const packed = packKms(envelope);
  expect([...packed.subarray(0, 3)]).toEqual([2, 2, 1]);
  expect(unpack(packed)).toEqual(envelope);
  for (let length = 1; length < packed.length; length++)
    expect(unpack(packed.subarray(0, length))).toBe("awskms: ciphertext too short");
});

test("an outage of a KMS is not waited out once for each value", async () => {
  let calls = 0;
  const down = { provider: "p", suite: "awskms", open: () => Promise.reject(new Error(`secret ${calls++}`)) };
  const text = packKms({ suite: "awskms", header: Buffer.alloc(8), sealed: Buffer.alloc(16) }).toString("base64");
  const data = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`k${index}`, text]));
  const error = await decryptAll(data, [down]).catch((thrown) => thrown);
  expect([calls, error.failures.size]).toEqual([3, 50]);
  expect(error.message).toMatch(/^could not decrypt k0, k1, k2, k3, k4 and 45 more: provider "p": internal error/);
});
