import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { checkFile } from "../../src/inspect/check.ts";
import { loadInspectors } from "../../src/operator/features.ts";
import { AGE, encryptText } from "../sops/objects.ts";
import { output, ROOT, run } from "../support/index.ts";
import { SAVED_AS, sealingKey, workspace } from "./workspace.ts";

const SECRET =
  "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: MARKER-MARKER\n";
const MIRROR = "reflector.v1.k8s.emberstack.com/";
const EXTERNAL = `apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: db
spec:
  refreshInterval: 1h
  secretStoreRef:
    name: vault
  target:
    template:
      data:
        url: "{{ .password }}"
  data:
    - secretKey: password
      remoteRef:
        key: db
`;

const ENCRYPTED = readFileSync(`${ROOT}test/encrypted/vectors/01-simple.yaml`, "utf8");
const wide = (kind, spec) => `apiVersion: external-secrets.io/v1alpha1\nkind: ${kind}\nspec:\n  ${spec}\n`;

let ours, theirs;
beforeAll(async () => {
  const { certFile } = await sealingKey();
  ours = await workspace().ok(`seal --cert ${certFile} -o yaml`, { input: SECRET });
  theirs = await output(run("kubeseal", ["--cert", certFile, "-o", "yaml"], { input: SECRET }));
});

const annotated = (line) => `kind: ConfigMap\nmetadata:\n  annotations:\n    ${MIRROR}${line}\n`;

test.for([
  ["what we sealed", () => ours],
  ["what kubeseal sealed", () => theirs],
  ["a file that leaves its namespace to kustomize", () => ours.replace("  namespace: shop\n", "")],
  ["a mirror's placeholder", () => SECRET.replace("metadata:", `metadata:\n  annotations: {${MIRROR}reflects: a/b}`)],
  ["SOPS ciphertext", () => encryptText(SECRET, ["--age", AGE.recipient, "--encrypted-regex", "^(data|stringData)$"])],
  ["a rule that is switched off", () => `# sealwright-check: ignore plaintext-secret\n${SECRET}`],
  ["a valid ExternalSecret", () => EXTERNAL],
  ["what secreter encrypted", () => ENCRYPTED],
  ["another tool's YAML", () => "script: !reference [a, b]\n"],
])("%s passes", async ([, text]) =>
  expect(await checkFile(workspace().write("f.yaml", await text()), await loadInspectors())).toEqual([]),
);

test.for([
  ["a plaintext Secret", () => SECRET, "password:", "error plaintext-secret", /not encrypted/],
  [
    "one in a List",
    () => JSON.stringify({ kind: "List", items: [{ kind: "Secret", data: { a: "eA==" } }] }, null, 1),
    '"a"',
    "error plaintext-secret",
    /not encrypted/,
  ],
  [
    "kustomize literals",
    () => "kind: Kustomization\nsecretGenerator:\n- name: a\n  literals: [a=MARKER]\n",
    "literals",
    "error plaintext-secret",
    /literals/,
  ],
  [
    "stringData in a SealedSecret",
    () => `${ours}    stringData:\n      a: MARKER\n`,
    "a: MARKER",
    "error plaintext-secret",
    /neither encrypted nor used/,
  ],
  [
    "a ciphertext cut short",
    () => theirs.replace(/(password: .{100}).*/, "$1"),
    "password:",
    "error damaged-ciphertext",
    /cut short/,
  ],
  [
    "a ciphertext with letters changed",
    () => ours.replace(/(password: .{50}).{8}/, "$1AAAAAAAA"),
    " password:",
    "warning damaged-ciphertext",
    /its hint/,
  ],
  [
    "a move",
    () => ours.replaceAll("namespace: shop", "namespace: prod"),
    " password:",
    "error out-of-scope",
    /namespace "shop", not "prod"/,
  ],
  [
    "a renamed file from kubeseal",
    () => theirs.replace("name: db", "name: api"),
    "metadata:",
    "error out-of-scope",
    /name "db", not "api"/,
  ],
  [
    "a widened scope",
    () => ours.replace("  annotations:\n", '$&    sealedsecrets.bitnami.com/cluster-wide: "true"\n'),
    " password:",
    "error out-of-scope",
    /scope strict/,
  ],
  [
    "a template that does not parse",
    () => `${ours}    data:\n      url: "{{ nonsense .password }}"\n`,
    "url:",
    "error template",
    /nonsense/,
  ],
  [
    "a template that reads an absent key",
    () => `${ours}    data:\n      url: "{{ .pasword }}"\n`,
    "    data:",
    "warning template",
    /"pasword"/,
  ],
  [
    "a type without its keys",
    () => `${ours}    type: kubernetes.io/tls\n`,
    "type:",
    "error invalid",
    /needs tls.crt and tls.key/,
  ],
  [
    "a glob for a pattern",
    () => annotated('reflection-allowed-namespaces: "*"'),
    MIRROR,
    "error mirror",
    /write ".\*"/,
  ],
  ["an unquoted annotation", () => annotated("reflection-allowed: true"), MIRROR, "error mirror", /quote it/],
  ["a misspelt annotation", () => annotated('reflection-alowed: "true"'), MIRROR, "warning mirror", /spelling/],
  ["a bare name in reflects", () => annotated("reflects: db"), MIRROR, "error mirror", /namespace\/name/],
  ["an interval in days", () => EXTERNAL.replace("1h", "1d"), "refreshInterval", "error invalid", /no unit for days/],
  [
    "a remoteRef with no key",
    () => EXTERNAL.replace("key: db", "property: db"),
    "remoteRef",
    "error invalid",
    /remoteRef.key/,
  ],
  ["an ExternalSecret's template", () => EXTERNAL.replace(" }}", ""), "url:", "error template", /url/],
  [
    "a provider that we lack",
    () => "apiVersion: external-secrets.io/v1\nkind: SecretStore\nspec: {provider: {keeper: {}}}\n",
    "spec",
    "warning unsupported",
    /keeper/,
  ],
  [
    "a ClusterExternalSecret's interval",
    () =>
      EXTERNAL.replace("kind: ", "$&Cluster")
        .replace("1h", "1d")
        .replace(/^spec:.*/ms, (spec) => `spec:\n  externalSecretS${spec.slice(1).replaceAll("\n", "\n  ")}`),
    "refreshInterval",
    "error invalid",
    /no unit for days/,
  ],
  [
    "a PushSecret with no source",
    () => wide("PushSecret", "secretStoreRefs: [{name: a}]\n  selector: {}"),
    "selector",
    "error invalid",
    /selector/,
  ],
  [
    "a ClusterPushSecret with no stores",
    () => wide("ClusterPushSecret", "pushSecretSpec: {selector: {secret: {name: a}}}"),
    "pushSecretSpec",
    "error invalid",
    /secretStoreRefs/,
  ],
  [
    "a generator's field",
    () => wide("Password", "length: long").replace("external", "generators.$&"),
    "length",
    "error invalid",
    /length/,
  ],
  [
    "an encrypted value cut short",
    () => ENCRYPTED.replace(/(password: .{40}).*/, "$1"),
    "password",
    "error damaged-ciphertext",
    /too short/,
  ],
  [
    "a value left unencrypted",
    () => ENCRYPTED.replace(/(password: ).*/, `$1${btoa("MARKER")}`),
    "password",
    "error damaged-ciphertext",
    /not encrypted/,
  ],
  [
    "a config with no provider",
    () => "apiVersion: k8s.amaiz.com/v1alpha1\nkind: SecretEncryptionConfig\nproviders: []\n",
    "providers",
    "error invalid",
    /empty/,
  ],
  ["a file that does not parse", () => SECRET.replace("MARKER-", "@"), "password", "error unreadable", /quote it/],
])("%s is found, on its line", async ([, make, onLine, kind, message]) => {
  const text = make();
  const [severity, rule] = kind.split(" ");
  const line = text.split("\n").findIndex((each) => each.includes(onLine)) + 1;
  for (const save of Object.values(SAVED_AS)) {
    const file = workspace().write("f.yaml", save(text));
    const findings = await checkFile(file, await loadInspectors());
    expect(findings).toEqual([{ file, line, severity, rule, message: expect.stringMatching(message) }]);
    expect(findings[0].message).not.toContain("MARKER");
  }
});

test("a tree is checked with no cluster, in text, JSON and GitHub's form", async () => {
  const { cli } = workspace({
    "apps/a,b.yml": SECRET,
    "apps/db.yaml": ours,
    "node_modules/x/secret.yaml": SECRET,
    "chart/Chart.yaml": "name: x\n",
    "chart/templates/secret.yaml": SECRET.replace("MARKER-MARKER", "{{ .Values.password }}"),
  });
  const [text, json, github, rest, strict, piped] = await Promise.all([
    ...[".", "-o json .", "-o github apps", ". --exclude apps", ". --exclude apps --strict"].map((line) =>
      cli(`check ${line}`),
    ),
    cli("check -", { input: SECRET }),
  ]);
  expect(text.stdout).toMatch(
    /^apps\/a,b.yml:7: error: .* \[plaintext-secret\]\nchart\/templates\/secret.yaml:1: warning: a Helm template .*\n$/,
  );
  expect(text.stderr).toBe("Checked 4 files: 1 error, 1 warning.\n");
  expect(JSON.parse(json.stdout)).toMatchObject({
    files: 4,
    findings: [{ file: "apps/a,b.yml", line: 7 }, { severity: "warning" }],
  });
  expect(github.stdout).toMatch(/^::error file=apps\/a%2Cb.yml,line=7,title=plaintext-secret::this Secret/);
  expect(piped.stdout).toMatch(/^<stdin>:7: /);
  expect([text, json, github, rest, strict].map(({ code }) => code)).toEqual([1, 1, 1, 0, 1]);
});
