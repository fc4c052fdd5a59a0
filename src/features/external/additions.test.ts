import { expect, test } from "vitest";
import { additionIn } from "./additions.ts";

const iam = { auth: { iam: {} } };

test.for([
  ["SecretStore", { provider: { gcpsm: "even a faulty one" } }, "gcpsm"],
  ["ClusterSecretStore", { provider: { vault: iam } }, "vault-iam"],
  ["SecretStore", { provider: { vault: { auth: { gcp: {} } } } }, "vault-gcp"],
  ["SecretStore", { provider: { vault: { auth: { iam: {}, appRole: {} } } } }, undefined],
  ["SecretStore", { provider: { aws: {} } }, undefined],
  ["SecretStore", undefined, undefined],
  ["GithubAccessToken", undefined, "GithubAccessToken"],
  ["Password", {}, undefined],
  ["VaultDynamicSecret", { provider: iam }, "vault-iam"],
  ["ClusterGenerator", { kind: "MFA" }, "MFA"],
  [
    "ClusterGenerator",
    { kind: "VaultDynamicSecret", generator: { vaultDynamicSecretSpec: { provider: iam } } },
    "vault-iam",
  ],
  ["ClusterGenerator", undefined, undefined],
])("what release 0.1.0 lacked in a %s of %j", ([kind, spec, name]) => {
  expect(additionIn(kind, spec && { metadata: { name: "it" }, spec })).toBe(name);
});
