import fc from "fast-check";
import { expect, test } from "vitest";
import { GrowingBuffer } from "./growing-buffer.ts";

test("pieces of any size come out whole and in order, though their own memory is used again", () => {
  const steps = fc.array(fc.record({ piece: fc.uint8Array({ maxLength: 300, size: "max" }), look: fc.boolean() }));
  const holds = (given) => {
    const buffer = new GrowingBuffer();
    const looks = [];
    let expected = Buffer.alloc(0);
    for (const { piece, look } of given) {
      const reused = piece.slice();
      buffer.append(reused);
      reused.fill(0);
      expected = Buffer.concat([expected, piece]);
      if (look) looks.push([buffer.bytes(), expected]);
    }
    expect(buffer.length).toBe(expected.length);
    for (const [seen, then] of [...looks, [buffer.bytes(), expected]]) expect(seen.equals(then)).toBe(true);
  };
  fc.assert(fc.property(steps, holds), { seed: 5, numRuns: 200 });
});

test("the result holds no spare room", () => {
  const buffer = new GrowingBuffer();
  for (const size of [100_000, 1]) buffer.append(Buffer.alloc(size));
  expect(buffer.bytes().buffer.byteLength).toBe(100_001);
});
