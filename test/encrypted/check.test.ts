import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findingsIn } from "../cli/checking.ts";
import { workspace } from "../cli/workspace.ts";
import { sealwright } from "../support/index.ts";
import { VECTORS } from "./objects.ts";

const [SECRET, CONFIG] = ["01-simple", "config"].map((name) => readFileSync(`${VECTORS}/${name}.yaml`, "utf8"));
const withValue = (text) => SECRET.replace(/password: .*/, `password: ${text}`);

test("check passes secreter's own files", async () => {
  const folder = process.env.SECRETER_VECTORS ?? VECTORS;
  const { stdout } = await sealwright(["check", "-o", "json", folder, "--exclude", `${folder}/as-stored`]);
  expect(JSON.parse(stdout).findings).toMatchObject([{ file: `${folder}/keystore.yaml`, rule: "plaintext-secret" }]);
});

test.for([
  ["a value that is only base64", withValue(btoa("MARKER".repeat(20))), "damaged-ciphertext", /not encrypted/],
  ["a value in the clear", withValue("MARKER!"), "damaged-ciphertext", /not base64/],
  ["a ciphertext cut short", SECRET.replace(/(password: .{40}).*/, "$1"), "damaged-ciphertext", /too short/],
  ["a bad key", SECRET.replace("password:", "pass word:"), "invalid", /key/],
  ["no config", SECRET.replace(/encryptionConfigRef:(\n .*)+/, ""), "invalid", /encryptionConfigRef.name/],
  ["a spec", `${SECRET}spec: {}\n`, "invalid", /no spec/],
  ["a type without its keys", `${SECRET.replace(/^type:.*\n/m, "")}type: kubernetes.io/tls\n`, "invalid", /tls.crt/],
  [
    "a provider with no block",
    CONFIG.replace(/curve25519:.*/s, "name: a").replace(/\n +name: a$/, ""),
    "invalid",
    /exactly one of/,
  ],
])("check finds %s", async ([, text, rule, message]) => {
  const findings = await findingsIn(workspace().write("f.yaml", text));
  expect(findings).toMatchObject([{ severity: "error", rule, message: expect.stringMatching(message) }]);
  expect(findings[0].message).not.toContain("MARKER");
});
