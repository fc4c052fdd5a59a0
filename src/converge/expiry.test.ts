import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { expiryOf } from "./expiry.ts";

const [root, otherRoot] = rootCertificates;
const token = (claims) => `eyJhbGciOiJub25lIn0.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2ln`;
const of = (values, annotations?) =>
  expiryOf({
    metadata: { annotations },
    data: new Map(values.map((value, index) => [`${index}`, Buffer.from(value)])),
  });

test("the first end among certificates, tokens and the annotation counts", () => {
  expect(of([`a key\r\n${root.replaceAll("\n", "\r\n")}`]).at).toBe(Date.parse(new X509Certificate(root).validTo));
  expect(of([root, token({ exp: 100, iat: 40 })])).toEqual({ at: 100_000, lifetime: 60_000 });
  const annotations = { "sealwright.dev/expires": "1970-01-01T00:00:50Z", "sealwright.dev/lifetime": "30s" };
  expect(of([token({ exp: 100 })], annotations)).toEqual({ at: 50_000, lifetime: 30_000 });
});

test.for([
  ["a bundle of authorities", `${root}\n${otherRoot}`],
  ["half a certificate", root.slice(0, 200)],
  ["a token with no end", token({ sub: "a" })],
  ["a token that ends beyond any date", token({ exp: 1e300 })],
  ["a token whose claims are null", token(null)],
  ["a password that begins like a token", "eyJ.!"],
])("%s has no end", ([, value]) => expect(of([value], { "sealwright.dev/expires": "soon" })).toBeUndefined());
