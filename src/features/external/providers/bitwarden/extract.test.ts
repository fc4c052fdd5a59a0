import fc from "fast-check";
import { expect, test } from "vitest";
import { extract } from "./extract.ts";

const seeded = { seed: 17, numRuns: 500 };

test("a JSON object of strings is extracted exactly", () => {
  const text = fc.string({ unit: "binary" });
  const property = fc.property(fc.uniqueArray(fc.tuple(text, text), { selector: ([key]) => key }), (pairs) => {
    const values = extract(Buffer.from(JSON.stringify(Object.fromEntries(pairs))));
    expect(values).toEqual(new Map(pairs.map(([key, value]) => [key, Buffer.from(value)])));
  });
  fc.assert(property, seeded);
});

test("any other text gives fields, or a message that does not quote it", () => {
  const piece = fc.constantFrom(
    ...'a: |b: |\n|  |- |[|]|{|}|,|&x |*x|<<: |? |1|~|"|\x7f|.inf|!!binary |quoted'.split("|"),
  );
  const property = fc.property(fc.array(piece, { size: "medium", maxLength: 12 }), (pieces) => {
    try {
      expect(extract(Buffer.from(`k: ${pieces.join("")}`))).toBeInstanceOf(Map);
    } catch (error) {
      expect(error).toMatchObject({ reason: "InvalidValue", message: expect.not.stringContaining("quoted") });
    }
  });
  fc.assert(property, { ...seeded, numRuns: 3000 });
});
