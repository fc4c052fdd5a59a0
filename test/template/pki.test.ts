import { createPrivateKey, createPublicKey } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { render } from "../../src/template/render.ts";
import { output, run } from "../support/index.ts";

let folder: string;
const openssl = (command: string) => output(run("openssl", command.split(" "), { cwd: folder }));
const file = (name: string) => readFile(join(folder, name));
const text = async (...names: string[]) => (await Promise.all(names.map(file))).join("");

async function rendered(template: string, data: Record<string, string | Buffer>) {
  const bytes = new Map(Object.entries(data).map(([key, value]) => [key, Buffer.from(value)]));
  return (await render(template, bytes, { name: "t", dialect: "external" })).output.toString();
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "sealwright-pki-"));
  const ec = "ec -pkeyopt ec_paramgen_curve:P-256";
  const issue = (name: string, key: string, more = "") =>
    openssl(`req -x509 -nodes -subj /O=Test/CN=${name} -newkey ${key} -keyout ${name}.key -out ${name}.crt${more}`);
  await issue("root", ec);
  await issue("middle", ec, " -CA root.crt -CAkey root.key");
  const names = "subjectAltName=URI:spiffe://a/b,IP:10.0.0.1,email:a@b.example,IP:2001:db8::1,DNS:db.example";
  await issue("rsa", "rsa:2048", ` -CA middle.crt -CAkey middle.key -addext ${names}`);
  await issue("ec", ec, " -CA middle.crt -CAkey middle.key");
  await writeFile(join(folder, "issuers.pem"), await text("root.crt", "middle.crt"));
});
afterAll(() => rm(folder, { recursive: true }));

test.for([
  { key: "rsa", password: "", options: "" },
  { key: "ec", password: "secret", options: "" },
  { key: "ec", password: "pässwörd", options: "" },
  { key: "rsa", password: "secret", options: " -legacy" },
  { key: "ec", password: "", options: " -legacy" },
])("reads openssl's PKCS#12: %o", async ({ key, password, options }) => {
  await openssl(
    `pkcs12 -export -in ${key}.crt -inkey ${key}.key -certfile issuers.pem -passout pass:${password} -out a.p12${options}`,
  );
  const data = { archive: await file("a.p12"), password };
  const template = password
    ? "{{ pkcs12keyPass .password .archive }}{{ pkcs12certPass .password .archive }}"
    : "{{ pkcs12key .archive }}{{ pkcs12cert .archive }}";
  expect(await rendered(template, data)).toBe(await text(`${key}.key`, `${key}.crt`, "middle.crt", "root.crt"));
  await expect(rendered('{{ pkcs12keyPass "wrong" .archive }}', data)).rejects.toThrow(
    "pkcs12keyPass: the password is wrong",
  );
});

test.for([
  { call: "pemToPkcs12 .chain .key", password: "", holds: ["ec.crt", "ec.key"] },
  { call: "pemToPkcs12Pass .chain .key .password", password: "pässwörd", holds: ["ec.crt", "ec.key"] },
  { call: "fullPemToPkcs12 .chain .key", password: "", holds: ["ec.crt", "middle.crt", "ec.key"] },
  { call: "fullPemToPkcs12Pass .chain .key .password", password: "secret", holds: ["ec.crt", "middle.crt", "ec.key"] },
  { call: "pemTruststoreToPKCS12 .chain", password: "", holds: ["ec.crt", "middle.crt"] },
  { call: "pemTruststoreToPKCS12Pass .chain .password", password: "changeit", holds: ["ec.crt", "middle.crt"] },
])("openssl reads the archive of $call", async ({ call, password, holds }) => {
  const data = { chain: await text("ec.crt", "middle.crt"), key: await openssl("ec -in ec.key"), password };
  await writeFile(join(folder, "b.p12"), await rendered(`{{ ${call} }}`, data), "base64");
  const dump = await openssl(`pkcs12 -in b.p12 -nodes -passin pass:${password}`);
  expect(dump.match(/-----BEGIN[^]*?-----END.*\n/g).join("")).toBe(await text(...holds));
  expect(dump).toMatch(call.includes("Truststore") ? /friendlyName: CN=middle,O=Test/ : /localKeyID/);
  expect(/Trusted key usage|2.16.840.1.113894.746875.1.1/.test(dump)).toBe(call.includes("Truststore"));
});

test("filterPEM and filterCertChain pick from a bundle in any order", async () => {
  const chain = await text("middle.crt", "root.crt", "rsa.crt");
  const data = { chain, bundle: `Bag Attributes\n${await text("rsa.key")}${chain}`.replaceAll("\n", "\r\n") };
  expect(await rendered('{{ filterPEM "private key" .bundle }}', data)).toBe(await text("rsa.key"));
  expect(await rendered('{{ filterPEM "CERTIFICATE" .bundle }}{{ filterPEM "X" .bundle }}', data)).toBe(chain);
  expect(
    await rendered('{{ range list "leaf" "intermediate" "root" }}{{ filterCertChain . $.chain }}|{{ end }}', data),
  ).toBe(`${await text("rsa.crt")}|${await text("middle.crt")}|${await text("root.crt")}|`);
  await expect(rendered('{{ filterPEM "X" "junk" }}', {})).rejects.toThrow("not PEM");
  const twoLeaves = { chain: chain + (await text("ec.crt")) };
  await expect(rendered('{{ filterCertChain "leaf" .chain }}', twoLeaves)).rejects.toThrow("this has 2");
});

test("certSANs lists names in Go's order", async () => {
  expect(await rendered("{{ certSANs .crt }}", { crt: await file("rsa.crt") })).toBe(
    "[db.example 10.0.0.1 2001:db8::1 a@b.example spiffe://a/b]",
  );
});

test.for(["rsa", "ec"])("a JSON Web Key becomes openssl's PEM: %s", async (name) => {
  const pem = await text(`${name}.key`);
  const [secret, open] = [createPrivateKey(pem), createPublicKey(pem)].map((key) =>
    JSON.stringify(key.export({ format: "jwk" })),
  );
  expect(await rendered("{{ jwkPrivateKeyPem .secret }}{{ jwkPublicKeyPem .open }}", { secret, open })).toBe(
    pem + (await openssl(`pkey -in ${name}.key -pubout`)),
  );
});

test.for(["SHA1", "SHA256", "SHA512"])("rsaDecrypt opens openssl's OAEP with %s", async (hash) => {
  await writeFile(join(folder, "plain"), "hidden");
  await openssl(
    `pkeyutl -encrypt -inkey rsa.key -in plain -out hidden -pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:${hash}`,
  );
  const data = { hash, input: await file("hidden"), key: await file("rsa.key") };
  expect(
    await rendered('{{ rsaDecrypt "RSA-OAEP" .hash .input .key }} {{ rsaDecrypt "None" "" "as is" "" }}', data),
  ).toBe("hidden as is");
});
