import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDuration } from "../formats/duration.ts";
import { refusal } from "./errors.ts";
import { SECRETS } from "./objects.ts";
import { matchesLabels, parseSelector } from "./selector.ts";

const SEEDED = { seed: 2, numRuns: 300 };

test("a duration is the sum of its terms", () => {
  fc.assert(
    fc.property(fc.nat(9999), fc.nat(99), fc.nat(99), (hours, minutes, ms) => {
      expect(parseDuration(`${hours}h${minutes}.5m${ms}ms`)).toBe(hours * 3_600_000 + minutes * 60_000 + 30_000 + ms);
    }),
    SEEDED,
  );
  expect(["0", "-1s", ".5s", "", "1", "1d", "h", "1h 1m", "1..2s"].map(parseDuration)).toEqual([
    0,
    -1000,
    500,
    ...Array(6).fill(undefined),
  ]);
});

test("a selector means what its terms mean, and any text is read or refused without an error", () => {
  const word = fc.constantFrom("a", "b", "constructor", "in");
  const forms = [
    [(k, v) => `${k}=${v}`, (has, v) => has === v],
    [(k, v) => `${k} == ${v}`, (has, v) => has === v],
    [(k, v) => ` ${k}!=${v}`, (has, v) => has !== v],
    [(k, v) => `${k} in (x, ${v})`, (has, v) => has === v],
    [(k, v) => `${k} notin (${v},x)`, (has, v) => has !== v],
    [(k) => k, (has) => has !== undefined],
    [(k) => `!${k}`, (has) => has === undefined],
  ];
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...forms), word, word)),
      fc.array(fc.tuple(word, word)),
      (terms, pairs) => {
        const selector = parseSelector(terms.map(([[write], key, value]) => write(key, value)).join());
        expect(matchesLabels(selector, Object.fromEntries(pairs))).toBe(
          terms.every(([[, holds], key, value]) => holds(new Map(pairs).get(key), value)),
        );
      },
    ),
    SEEDED,
  );
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a =!(),/in") }), (text) =>
      Array.isArray(parseSelector(text) ?? []),
    ),
    SEEDED,
  );
  for (const text of ["a in", "a in ()", "a=b,", "=b", "a b", "a=(b", "a>1"])
    expect(parseSelector(text), text).toBeUndefined();
});

test.each([
  [403, { message: 'secrets is forbidden: User "VALUE" cannot create resource "secrets"' }, /that right is missing/],
  [
    400,
    { message: 'admission webhook "policy.example.com" denied the request: VALUE' },
    /webhook "policy.example.com" denied it/,
  ],
  [
    422,
    {
      message: "VALUE",
      details: { causes: [{ reason: "FieldValueInvalid", field: "data[VALUE!]", message: "VALUE" }] },
    },
    /data is invalid/,
  ],
  [500, { message: "VALUE", reason: "VALUE in a reason" }, /answered 500\.$/],
])("a %i is explained without the server's text", (status, reply, explanation) => {
  const { message } = refusal(
    { verb: "create", resource: SECRETS, namespace: "prod" },
    status,
    Buffer.from(JSON.stringify(reply)),
  );
  expect(message).toMatch(/^could not create secrets in namespace "prod": /);
  expect(message).toMatch(explanation);
  expect(message).not.toContain("VALUE");
});
