import { createPrivateKey, createPublicKey, sign, verify } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generators } from "./index.ts";
import { encodings } from "./password.ts";

async function generate(kind, spec) {
  const generator = generators.get(kind);
  const { values } = await generator.generate(generator.schema.parse(spec));
  return Object.fromEntries([...values].map(([key, value]) => [key, value.toString()]));
}

test("a password has exactly the digits and symbols that were asked for", async () => {
  const count = (max) => fc.integer({ min: 0, max });
  const holds = async (letters, digits, symbols, noUpper, allowRepeat) => {
    const length = 1 + letters + digits + symbols;
    const { password } = await generate("Password", { length, digits, symbols, noUpper, allowRepeat });
    const found = [noUpper ? /[a-z]/g : /[a-z]/gi, /\d/g, /[^a-z\d]/gi].map(
      (pattern) => password.match(pattern)?.length ?? 0,
    );
    expect(found).toEqual([letters + 1, digits, symbols]);
    expect(allowRepeat || new Set(password).size === length).toBe(true);
  };
  await fc.assert(fc.asyncProperty(count(25), count(10), count(20), fc.boolean(), fc.boolean(), holds), { seed: 9 });
});

test("a password that cannot be made says why", async () => {
  await expect(generate("Password", { length: 64 })).rejects.toThrow(
    "16 different digits are needed, and there are 10. Set allowRepeat",
  );
  await expect(generate("Password", { length: 4, digits: 5 })).rejects.toThrow("at least digits and symbols");
});

test("encodings are padded, as in RFC 4648", () => {
  expect(["f", "foob", "fooba"].map((text) => encodings.base32(Buffer.from(text)))).toEqual([
    "MY======",
    "MZXW6YQ=",
    "MZXW6YTB",
  ]);
  expect(encodings.base64url(Buffer.of(0xfb, 0xff))).toBe("-_8=");
});

function* fields(bytes, at = 0) {
  while (at + 4 <= bytes.length) yield bytes.subarray(at + 4, (at += 4 + bytes.readUInt32BE(at)));
}
const number = (bytes, size = 0) =>
  Buffer.from(
    BigInt(`0x${bytes.toString("hex")}`)
      .toString(16)
      .padStart(size * 2, "0")
      .replace(/^.(..)*$/, "0$&"),
    "hex",
  ).toString("base64url");
const asJwk = {
  "ssh-rsa": ([n, e, d, qi, p, q]) => {
    const big = (bytes) => BigInt(`0x${bytes.toString("hex")}`);
    const [dp, dq] = [p, q].map((prime) =>
      Buffer.from((big(d) % (big(prime) - 1n)).toString(16).padStart(1024, "0"), "hex"),
    );
    return {
      kty: "RSA",
      ...Object.fromEntries(
        Object.entries({ n, e, d, qi, p, q, dp, dq }).map(([name, bytes]) => [name, number(bytes)]),
      ),
    };
  },
  "ssh-ed25519": ([x, both]) => ({
    kty: "OKP",
    crv: "Ed25519",
    x: x.toString("base64url"),
    d: both.subarray(0, 32).toString("base64url"),
  }),
  "ecdsa-sha2-nistp384": ([, point, d]) => ({
    kty: "EC",
    crv: "P-384",
    x: number(point.subarray(1, 49), 48),
    y: number(point.subarray(49), 48),
    d: number(d, 48),
  }),
};

test.for([{}, { keyType: "ed25519" }, { keyType: "ecdsa", keySize: 384 }])(
  "the SSH key %o is a working pair in OpenSSH's format",
  async (spec) => {
    const { privateKey, publicKey } = await generate("SSHKey", { ...spec, comment: "ci" });
    const file = Buffer.from(privateKey.replace(/-----.*-----/g, ""), "base64");
    const [blob, section] = fields(file, "openssh-key-v1\0".length + 24);
    const [type] = fields(blob);
    expect(publicKey).toBe(`${type} ${blob.toString("base64")} ci\n`);
    expect([section.length % 8, section.readUInt32BE(0)]).toEqual([0, section.readUInt32BE(4)]);
    const [, ...parts] = fields(section, 8);
    const jwk = asJwk[type](parts);
    const { d: _secret, ...open } = jwk;
    const digest = jwk.kty === "OKP" ? null : "sha256";
    const signature = sign(digest, file, createPrivateKey({ key: jwk, format: "jwk" }));
    expect(verify(digest, file, createPublicKey({ key: open, format: "jwk" }), signature)).toBe(true);
  },
);
