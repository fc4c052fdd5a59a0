import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { AGE, encryptText } from "../sops/objects.ts";
import { output, ROOT, run } from "../support/index.ts";
import { EXTERNAL, findingsIn, MIRROR, SECRET } from "./checking.ts";
import { SAVED_AS, sealingKey, workspace } from "./workspace.ts";

const ENCRYPTED = readFileSync(`${ROOT}test/encrypted/vectors/01-simple.yaml`, "utf8");
const wide = (kind, spec) =>
  `apiVersion: external-secrets.io/v1alpha1\nkind: ${kind}\nmetadata: {name: a}\nspec:\n  ${spec}\n`;

let ours, theirs;
beforeAll(async () => {
  const { certFile } = await sealingKey();
  ours = await workspace().ok(`seal --cert ${certFile} -o yaml`, { input: SECRET });
  theirs = await output(run("kubeseal", ["--cert", certFile, "-o", "yaml"], { input: SECRET }));
});

const UNRELATED =
  "apiVersion: monitoring.coreos.com/v1alpha1\nkind: AlertmanagerConfig\nspec:\n  from: {kind: Secret}\n  matchers:\n    - matchType: !=\n";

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
  ["a playbook that makes a Secret", () => "- name: a\n  password: !vault abc\n  definition: {kind: Secret}\n"],
  ["an unrelated document that only kubectl reads", () => `${UNRELATED}---\n${EXTERNAL}`],
  ["the same in another project's kind of Secret", () => UNRELATED.replace("AlertmanagerConfig", "VaultStaticSecret")],
  ["a chart's values with a variable", () => "my-db:\n  existingSecret: {{ .Name }}-db\n  from: {kind: Secret}\n"],
  ["another project's SecretStore", () => "apiVersion: secrets.example.com/v3\nkind: SecretStore\nspec: {a: b}\n"],
  ["fields that are left empty", () => EXTERNAL.replace("    template:\n", "$&      metadata:\n") + "  dataFrom:\n"],
  ["a sealed file whose place is a variable", () => ours.replaceAll("namespace: shop", "namespace: ${NS}")],
  ["a mirror's list with a variable", () => annotated("reflection-allowed-namespaces: ${NAMESPACES},team-.*")],
  [
    "a rewrite",
    () =>
      `${EXTERNAL}  dataFrom:\n  - extract: {key: a}\n    rewrite: [regexp: {source: (?P<n>.*), target: '\${1}_A$n$$'}]\n`,
  ],
  [
    "a key that dataFrom may bring",
    () => `${EXTERNAL.replace(".password", ".other")}  dataFrom: [extract: {key: a}]\n`,
  ],
  ...[
    '{{ if hasKey . "usr" }}{{ .usr }}{{ end }}',
    '{{ index . "usr" | default "a" }}',
    "{{ with fromJson .password }}{{ .inner }}{{ end }}",
    "{{ range fromJson .password }}{{ .inner }}{{ end }}",
    "{{ .${APP}_password }}",
    '{{ htpasswd "u" .password "sha" }}',
  ].map((template) => [template, () => EXTERNAL.replace('"{{ .password }}"', () => `'${template}'`)]),
  ...[
    "stringData: {token: 'op://vault/my item/field'}",
    "stringData: {token: $(token), password: '${P:=}', host: '${HOST:=db}'}",
    `stringData: {queue: '\${QUEUE:=jobs}', password: '\${P:=""}', dsn: 'postgres://$(db.user):$(db-password)@db'}`,
    "stringData: {token: 'ref+vault://secret/db#/password'}",
    "stringData: {dsn: 'postgres://${U}:${P}@db'}",
    "stringData: {token: '<path:secret/db#password>', password: <your-password>, key: $API_KEY}",
    "stringData: {config.yaml: 'user: app, password: ${P}, token: \"{{ .token }}\"'}",
    "stringData: {url: 'https://github.com/org/repo', type: git, name: repo, enableOCI: 'true'}",
    "stringData: {url: 'git@github.com:org/repo.git', clientId: 0b1c2d3e-0000-4000-8000-123456789abc}",
    `stringData: {server: 'https://kubernetes.default.svc', config: '{"tlsClientConfig":{"insecure":false}}'}`,
    "stringData: {url: 'git@github.com:kubernetes2024homelab/gitops.git', proxy: 'http://proxy:3128', noProxy: .internal}",
    "stringData: {url: 'https://dev.azure.com/MyOrganisation2024/shop/_git/repo'}",
    "stringData: {url: 'https://registry.example:5000/charts/app@v1'}",
    "stringData: {server: 'https://0123456789ABCDEF0123456789ABCDEF.gr7.eu-west-1.eks.amazonaws.com', shard: '1'}",
    "stringData: {dsn: 'postgres://$U:$P@db', password: __DB_PASSWORD__, token: '#{Api.Token}#'}",
    `data: {url: ${btoa("https://example.com")}, token: '\${TOKEN}', unused: null}`,
  ].map((values) => [values, () => SECRET.replace(/stringData.*/s, () => values)]),
])("%s passes", async ([, text]) => expect(await findingsIn(workspace().write("f.yaml", await text()))).toEqual([]));

test.for([
  ...["${P:=MARKER}", "${P:-MARKER}", "postgres://app:${P-MARKER}@db", "__password__"].map((value) => [
    `a password of ${value}`,
    () => SECRET.replace("MARKER-MARKER", () => value),
    "password:",
    "warning plaintext-secret",
    /If it is secret/,
  ]),
  ...["Xk$(a)9q", "Tr0ub:$(x)4dor"].map((value) => [
    `a password of ${value}`,
    () => SECRET.replace("MARKER-MARKER", () => value),
    "password:",
    "error plaintext-secret",
    /not encrypted/,
  ]),
  [
    "a Secret of core/v1 that does not parse",
    () => "apiVersion: core/v1\nkind: Secret\ndata:\n  a: @MARKER\n",
    "@",
    "error unreadable",
    /quote it/,
  ],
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
  ...["secretGenerator:\n- name: a\n  options:", "configMapGenerator:\n- options:", "generatorOptions:"].map(
    (place) => [
      `a glob under ${place.split(":")[0]}`,
      () => `kind: Kustomization\n${place}\n    annotations:\n      ${MIRROR}reflection-allowed-namespaces: team-*\n`,
      MIRROR,
      "error mirror",
      /"team-\.\*"/,
    ],
  ),
  ["an unquoted annotation", () => annotated("reflection-allowed: true"), MIRROR, "error mirror", /quote it/],
  [
    "a misspelt annotation",
    () => annotated('reflection-alowed: "true"'),
    MIRROR,
    "error annotation",
    /mean .*reflection-allowed\?/,
  ],
  ["an annotation that Reflector lacks", () => annotated('enabled: "true"'), MIRROR, "warning mirror", /spelling/],
  ...[
    ["team-*", /"team-\.\*"/],
    ["a,dev*", /"dev\.\*"/],
    ["a b", /commas/],
    ["Team_A", /no namespace/],
  ].map(([list, message]) => [
    `the namespaces "${list}"`,
    () => annotated(`reflection-allowed-namespaces: ${list}`),
    MIRROR,
    "error mirror",
    message,
  ]),
  ...[
    ["sealwright.dev/on-los", /mean sealwright.dev\/on-loss\?/],
    ["sealwrigth.dev/paused", /mean sealwright.dev\/paused\?/],
    ["sealwright.dev/something-else", /spelling/],
    ["sealwright.dev/key-material", /label/],
    ["reloader.stakater.com/atuo", /mean reloader.stakater.com\/auto\?/],
    ["sealedsecrets.bitnami.com/clusterwide", /cluster-wide/],
  ].map(([name, message]) => [
    `the annotation ${name}`,
    () => EXTERNAL.replace("metadata:", `$&\n  annotations:\n    ${name}: report`),
    name,
    "error annotation",
    message,
  ]),
  [
    "a glob in a reload list",
    () => "kind: Deployment\nmetadata:\n  annotations:\n    secret.reloader.stakater.com/reload: db-*\n",
    "reload",
    "warning invalid",
    /"db-\.\*"/,
  ],
  ...[
    ["{{ .pasword }}", "error template", /"pasword", which is not fetched. Did you mean password/],
    ["${APP} {{ .usr | upper }}", "error template", /"usr"/],
    ["{{ with .password }}{{ $.usr }}{{ end }}", "warning template", /"usr"/],
    ["{{ replace .password }}", "error template", /replace: takes 3 arguments, and got 1/],
    ["{{ if false }}{{ .password | b64enc 1 }}{{ end }}", "error template", /b64enc: takes 1 argument, and got 2/],
  ].map(([template, ...found]) => [
    template,
    () => EXTERNAL.replace("{{ .password }}", () => template),
    "url:",
    ...found,
  ]),
  [
    "a SealedSecret's count of arguments",
    () => `${ours}    data:\n      url: "{{ upper }}"\n`,
    "url:",
    "error template",
    /takes 1/,
  ],
  ...[
    ["regexp: {source: (.*), target: $1_PROD}", "error invalid", /Write \$\{1\}_PROD/],
    ["regexp: {source: (.*), target: a$2}", "warning invalid", /no group "2"/],
    ["transform: {template: '{{ .value | uper }}'}", "error template", /uper/],
  ].flatMap(([step, ...found]) => [
    [step, () => `${EXTERNAL}  dataFrom:\n  - extract: {key: a}\n    rewrite:\n    - ${step}\n`, step, ...found],
    [
      `a push's ${step}`,
      () =>
        wide(
          "PushSecret",
          `secretStoreRefs: [{name: a}]\n  selector: {secret: {name: a}}\n  dataTo:\n  - rewrite:\n    - ${step}`,
        ),
      step,
      ...found,
    ],
  ]),
  [
    "a Secret after a document that cannot be read",
    () => `${UNRELATED}---\n${SECRET}`,
    "password:",
    "error plaintext-secret",
    /not encrypted/,
  ],
  [
    "a password that is read as a tag",
    () => SECRET.replace("MARKER-", "!MARKER"),
    "password:",
    "error unreadable",
    /tag/,
  ],
  [
    "a password that lost its colon",
    () => `${EXTERNAL}  MARKER:\n`,
    "MARKER",
    "error invalid",
    /this field of spec is unknown/,
  ],
  ...[
    "password: MARKER${SUFFIX}X",
    "url: postgres://app:MARKER@${HOST}/db",
    "url: https://hooks.example/services/T0123/B0123/MARKER0123456789abcdef",
    "url: https://example.com/?token=MARKER",
    "SLACK_WEBHOOK_URL: https://example.com/MARKER",
    "config.yaml: 'user: ${U}, password: MARKER'",
    `config: '{"bearerToken":"MARKER"}'`,
    "tls.crt: -----BEGIN PRIVATE KEY-----MARKER",
    "url: postgres://app:MARKER/x@db",
    "url: https://MARKER0123456789abcdef@github.com/org/repo",
    "url: https://glpat-MARKER-ab_cd@gitlab.com/org/repo",
    "url: jdbc:oracle:thin:app/MARKER@db:1521",
    "users: admin:MARKER",
    "app.properties: Seed=QXhkTRmbWZplKJdsYV",
    "password: $MARKER42",
    "anything: MARKER",
    "pin: 1234",
  ].map((entry) => [
    entry,
    () => SECRET.replace("password: MARKER-MARKER", () => `user: app\n  ${entry}`),
    entry,
    "error plaintext-secret",
    /not encrypted/,
  ]),
  ...[
    "password: REPLACE_ME",
    "password: UPDATE_ACCESS_KEY",
    "password: $PASS",
    "roles.yml: 'reader: [monitor]'",
    "login.config: debug=true",
    "broker.properties: HAPolicyConfiguration=SHARED",
  ].map((entry) => [
    entry,
    () => SECRET.replace("password: MARKER-MARKER", entry),
    entry,
    "warning plaintext-secret",
    /If it is secret/,
  ]),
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
    () =>
      "apiVersion: external-secrets.io/v1\nkind: SecretStore\nmetadata: {name: a}\nspec: {provider: {keeper: {}}}\n",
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
    () => "apiVersion: k8s.amaiz.com/v1alpha1\nkind: SecretEncryptionConfig\nmetadata: {name: a}\nproviders: []\n",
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
    const findings = await findingsIn(file);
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

test("a variable may stand for any value of any object", async () => {
  const { write } = workspace();
  for (const text of [ours, EXTERNAL, ENCRYPTED])
    for (const { index, 0: value } of text.matchAll(/(?<=^ +(- )?\w+: ).+/gm))
      for (const variable of ["${VALUE}", "${VALUE:=1h}", "<VALUE>"]) {
        const edited = text.slice(0, index) + variable + text.slice(index + value.length);
        expect(await findingsIn(write("f.yaml", edited)), edited).toEqual([]);
      }
});

test("--cert finds what was sealed for another cluster", async () => {
  const [home, older, larger] = await Promise.all([{}, {}, { bits: 3072 }].map(sealingKey));
  const { cli, ok, write } = workspace({ "both.pem": home.certificate + older.certificate });
  const seal = (name, { certFile }) =>
    ok(`seal --cert ${certFile} -o yaml`, { input: SECRET }).then((text) => write(name, text));
  await Promise.all([seal("home.yaml", home), seal("older.yaml", older)]);
  write("kubeseal.yaml", await output(run("kubeseal", ["--cert", home.certFile, "-o", "yaml"], { input: SECRET })));
  const lines = [
    `--cert ${home.certFile} home.yaml`,
    `--cert ${home.certFile} older.yaml`,
    `--cert ${home.certFile} --cert ${older.certFile} home.yaml older.yaml`,
    "--cert both.pem home.yaml older.yaml",
    `--cert ${larger.certFile} kubeseal.yaml`,
    `--cert ${home.certFile} kubeseal.yaml`,
  ];
  const results = await Promise.all(lines.map((line) => cli(`check ${line}`)));
  expect(results.map(({ code }) => code)).toEqual([0, 1, 0, 0, 1, 0]);
  expect(results[1].stdout).toMatch(/password was sealed for SHA256:\S+, which is not in --cert.*\[certificate\]/);
  expect(results[5].stdout).toMatch(/warning: only a private key can tell/);
  expect((await cli("check --cert home.yaml .")).stderr).toMatch(/no whole PEM certificate/);
});
