import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { output, parseYaml, run, SEALWRIGHT, sealwright } from "../support/index.ts";
import { decodeData, openWithKubeseal, SAVED_AS, sealingKey, workspace } from "./workspace.ts";

const SECRET = `apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  labels:
    app: shop
stringData:
  password: pässwörd
  pin: 012345
  config: |
    a
    b
`;
const VALUES = { password: "pässwörd", pin: "012345", config: "a\nb\n" };

let key;
beforeAll(async () => {
  key = await sealingKey();
});
const folder = (files) => workspace(files, { SEALED_SECRETS_CERT: key.certFile });
const valuesIn = async (sealed) => decodeData(await openWithKubeseal(sealed, key.keyFile));

test.concurrent.for(["strict", "namespace-wide", "cluster-wide"])(
  "kubeseal opens ours and we open its, with scope %s",
  async (scope) => {
    const { ok } = folder();
    const ours = JSON.parse(await ok(`seal --scope ${scope}`, { input: SECRET }));
    const opened = await openWithKubeseal(JSON.stringify(ours), key.keyFile);
    expect(decodeData(opened)).toEqual(VALUES);
    expect(opened.metadata.labels).toEqual({ app: "shop" });

    const opensAs = (changes) =>
      valuesIn(JSON.stringify({ ...ours, metadata: { ...ours.metadata, ...changes } })).then(
        () => true,
        () => false,
      );
    expect(await opensAs({ name: "other" })).toBe(scope !== "strict");
    expect(await opensAs({ namespace: "other" })).toBe(scope === "cluster-wide");

    const theirs = await output(
      run("kubeseal", ["--cert", key.certFile, "--scope", scope], { input: SECRET.replace("012345", '"012345"') }),
    );
    expect(
      decodeData(
        JSON.parse(await ok(`seal --recovery-unseal --recovery-private-key ${key.keyFile}`, { input: theirs })),
      ),
    ).toEqual(VALUES);
  },
);

test.concurrent.for(Object.keys(SAVED_AS))(
  "a manifest, a certificate and a key backup may be saved as %s",
  async (form) => {
    const save = SAVED_AS[form];
    const data = { "tls.key": btoa(key.key) };
    const backup = stringify({ apiVersion: "v1", kind: "List", items: [{ apiVersion: "v1", kind: "Secret", data }] });
    const { ok } = folder({
      "s.yaml": save(SECRET),
      "c.pem": save(key.certificate),
      "k.pem": save(key.key),
      "k.yaml": save(backup),
    });
    const sealed = await ok("seal -f s.yaml --cert c.pem -o yaml");
    expect(await valuesIn(sealed)).toEqual(VALUES);
    expect(await ok("unseal --backup k.pem --backup k.yaml --key password", { input: save(sealed) })).toBe(
      VALUES.password,
    );
  },
);

test.concurrent("every flag of kubeseal is accepted", async () => {
  const { stdout, stderr } = await run("kubeseal", ["--help"]);
  const flags = Array.from((stdout + stderr).matchAll(/^ +(?:-\w, )?(--[\w-]+)( \w+)?/gm), ([, flag, type]) =>
    type ? `${flag}=` : `${flag}=false`,
  );
  expect(flags.length).toBeGreaterThan(45);
  const line = flags
    .filter((flag) => !flag.startsWith("--help"))
    .join(" ")
    .replace("--request-timeout=", "$&0");
  expect(await folder().ok(`seal ${line} -v 2 --version`)).toMatch(/^sealwright version: \d/);
});

test.concurrent("linked as kubeseal, it takes Go's flag forms and variables, and a flag beats a variable", async () => {
  const { path } = folder();
  symlinkSync(SEALWRIGHT, path("kubeseal"));
  const env = {
    SEALED_SECRETS_CERT: key.certFile,
    SEALED_SECRETS_SCOPE: "cluster-wide",
    SEALED_SECRETS_RAW: "true",
    SEALED_SECRETS_VERSION: "0.27.1",
  };
  const sealed = await output(run(path("kubeseal"), ["-o=YAML", "--raw=false", "--name=api"], { input: SECRET, env }));
  expect(sealed).toMatch(/^---\napiVersion: bitnami/);
  expect(parseYaml(sealed)[0].metadata).toMatchObject({
    name: "api",
    annotations: { "sealedsecrets.bitnami.com/cluster-wide": "true" },
  });
  const kubeseal = (args, input) => run(path("kubeseal"), args, { input });
  expect(await kubeseal(["--cert", key.certFile, "--name=DB"], SECRET)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("not a valid name"),
  });
  expect((await kubeseal(["--cert", path("absent")], "")).stderr).toMatch(/^error: .*no such file or directory/);
  expect((await kubeseal(["--recovery-unseal"], sealed)).stderr).toMatch(/^error: no key could decrypt secret \(/);
  expect(await output(run(path("kubeseal"), ["--version"]))).toMatch(/^kubeseal version: v\d+\.\d+\.\d+\n$/);
});

test.concurrent("run --version answers as Sealed Secrets' controller does", async () => {
  expect(await folder().ok("run --version")).toMatch(/^controller version: v\d+\.\d+\.\d+\n$/);
});

test.concurrent.for([
  ["a list", (secret) => ({ metadata: {}, items: [secret] })],
  ["a List's items", (secret) => ({ apiVersion: "v1", kind: "List", items: [secret] })],
  ["one Secret", (secret) => secret],
])("a key backup is read when %s has no kind", async ([, wrap]) => {
  const secret = { metadata: { name: "key" }, data: { "tls.key": btoa(key.key) } };
  const { ok } = folder({ "keys.json": JSON.stringify(wrap(secret)) });
  const input = await ok(`seal --cert ${key.certFile}`, { input: SECRET });
  const opened = await ok("seal --recovery-unseal --recovery-private-key keys.json", { input });
  expect(decodeData(JSON.parse(opened))).toEqual(VALUES);
});

test.concurrent("several Secrets come out as separate documents, with other kinds in place if asked", async () => {
  const { ok, cli } = folder();
  const list = JSON.stringify({ kind: "List", items: parseYaml(SECRET.replace("name: db", "name: api")) });
  const input = `---\n---\n${SECRET}---\napiVersion: v1\nkind: ConfigMap\ndata:\n  debug: "no"\n---\n${list}\n---\n`;
  const objects = parseYaml(await ok("seal -o yaml --pass-through", { input }));
  expect(objects).toMatchObject([
    { metadata: { name: "db" } },
    { kind: "ConfigMap", data: { debug: "no" } },
    { metadata: { name: "api" } },
  ]);
  expect(await cli("seal", { input })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/<stdin>:18: this is a ConfigMap.*--pass-through/),
  });
});

test.concurrent.for([
  ["a broken document after a good one", `${SECRET}---\nkind: "Secret\n`, "", /in.yaml:15: not valid YAML/],
  ["JSON that is cut short", '{"kind": "Secret",\n"data": {', "", /in.yaml:2: .* cut short/],
  ["a misspelt Secret", SECRET.replace("Secret", "secret"), " --pass-through", /in.yaml:2: this is a secret, not a/],
  ["an empty file", "\n", "", /in.yaml: there is no Secret/],
  ["no values", "kind: Secret\nmetadata: {name: a, namespace: b}\n", "", /in.yaml:2: .*--allow-empty-data/],
  ["another namespace", SECRET, " -n prod", /in.yaml:3: namespace mismatch/],
  ["no namespace and no kubeconfig", SECRET.replace("  namespace: shop\n", ""), "", /pass one with -n/],
  [
    "a name that could never be applied",
    SECRET.replace("name: db", "name: DB"),
    "",
    /in.yaml:3: "DB" is not a valid name/,
  ],
  ["a file past the limit", `#${"x".repeat(2 ** 24)}`, "", /in.yaml: larger than the limit of 16 MiB/],
  ["another key than the pinned one", SECRET, " --fingerprint SHA256:abc", /its key is SHA256:\S+, not the pinned/],
  ["a certificate that is none", SECRET, " --cert in.yaml", /no whole PEM certificate/],
])("%s is an error that leaves the output file as it was", async ([, input, flags, message]) => {
  const { cli, read, cwd } = folder({ "in.yaml": input, "out.yaml": "before" });
  expect(await cli(`seal -f in.yaml -w out.yaml${flags}`)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(read("out.yaml")).toBe("before");
  expect(readdirSync(cwd)).toHaveLength(2);
});

test.concurrent(
  "copies of the Secret in annotations are dropped, and any other that holds a value is refused",
  async () => {
    const { ok, cli } = folder();
    const annotated = (annotations) => ({
      input: JSON.stringify({
        kind: "Secret",
        metadata: { name: "db", namespace: "shop", annotations },
        stringData: { k: "correct-horse" },
      }),
    });
    const sealed = await ok("seal", annotated({ "kapp.k14s.io/original": "correct-horse", team: "a" }));
    expect(JSON.parse(sealed).spec.template.metadata.annotations).toEqual({ team: "a" });
    const leaking = annotated({ note: btoa("password=correct-horse") });
    expect(await cli("seal", leaking)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("annotation note holds the value of k"),
    });
    expect(await ok("seal --allow-annotation note", leaking)).toContain('"note"');
  },
);

test.concurrent("the --from flags need no kubectl, and slips are pointed out on stderr", async () => {
  const kubeconfig = {
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c", namespace: "team" } }],
    clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1" } }],
  };
  const { cli, path, read } = folder({
    kubeconfig: JSON.stringify(kubeconfig),
    ".env": SAVED_AS["UTF-16 from PowerShell"]('# note\nA=1=2\n\nB="q"\n'),
    token: "t\n",
    "certs/ca.crt": "ca",
  });
  const line =
    "seal --name db --from-literal __proto__=a,b --from-file token,certs,renamed=certs/ca.crt --from-env-file .env -w out.yml";
  const { code, stderr } = await cli(line, { env: { KUBECONFIG: path("kubeconfig") } });
  expect(code).toBe(0);
  expect(stderr).toContain('"team" is taken from your kubeconfig');
  expect(stderr).toContain("the value of token ends in a newline");
  expect(stderr).toContain(".env:4: as in kubectl, the quotes are part of the value of B");
  expect(read("out.yml")).toContain("  namespace: team\n");
  expect(await valuesIn(read("out.yml"))).toEqual({
    ["__proto__"]: "a,b",
    token: "t\n",
    "ca.crt": "ca",
    renamed: "ca",
    A: "1=2",
    B: '"q"',
  });
});

test.concurrent("--raw seals bytes as they are", async () => {
  const value = Buffer.from([0, 255, 254, 10, 13]);
  const ciphertext = await folder().ok("seal --raw -n shop --name db --from-file /dev/stdin", { input: value });
  const sealed = {
    apiVersion: "bitnami.com/v1alpha1",
    kind: "SealedSecret",
    metadata: { name: "db", namespace: "shop" },
    spec: { encryptedData: { k: ciphertext } },
  };
  expect((await openWithKubeseal(JSON.stringify(sealed), key.keyFile)).data).toEqual({ k: value.toString("base64") });
});

test.concurrent("a certificate may come from a URL and be pinned; an expired one is refused", async () => {
  const expired = await sealingKey({ notBefore: Date.parse("2020-01-01") });
  const server = createServer(({ url }, response) =>
    response.end(url === "/old" ? expired.certificate : key.certificate),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const { ok, cli } = folder();
  const { metadata } = JSON.parse(await ok("seal", { input: SECRET }));
  const fingerprint = JSON.parse(metadata.annotations["sealwright.dev/sealed-with"]).values.pin.key;
  expect(await valuesIn(await ok(`seal --cert ${url}/new --fingerprint ${fingerprint}`, { input: SECRET }))).toEqual(
    VALUES,
  );
  expect((await cli(`seal --cert ${url}/old`, { input: SECRET })).stderr).toContain("expired on 2020-01-02");
  server.close();
});

test.concurrent("unseal runs templates, writes a private file, and says why a value does not open", async () => {
  const { ok, cli, path, read } = folder();
  const sealed = `${await ok("seal -o yaml", { input: SECRET })}    data:\n      url: db://{{ .pin }}\n`;
  await ok(`unseal --backup ${key.keyFile} -w plain.yaml`, { input: sealed });
  expect(decodeData(parseYaml(read("plain.yaml"))[0])).toEqual({ ...VALUES, url: "db://012345" });
  expect(statSync(path("plain.yaml")).mode & 0o777).toBe(0o600);

  const moved = await cli(`unseal --backup ${key.keyFile} -w none.yaml`, {
    input: sealed.replace("namespace: shop", "namespace: prod"),
  });
  expect(moved.stderr).toMatch(/<stdin>:11: .*\(config\): it was sealed for namespace "shop", not "prod"/);
  expect(existsSync(path("none.yaml"))).toBe(false);
});

test.concurrent.for([
  "seal --scope wide",
  "seal --nonsense",
  "seal --from-literal a=b",
  "seal --raw -n a",
  "unseal",
  "nonsense",
])("%s is a usage error, with exit status 2", async (line) =>
  expect(await folder().cli(line)).toMatchObject({ code: 2, stdout: "" }),
);

test("tracking marks are warned of when the Secret will have no owner", async () => {
  const tracked = SECRET.replace("app: shop", "applyset.kubernetes.io/part-of: applyset-1");
  const unowned = tracked.replace("  labels:", '  annotations: { sealedsecrets.bitnami.com/patch: "true" }\n  labels:');
  const stderrFor = async (input) =>
    (await sealwright(["seal"], { input, env: { SEALED_SECRETS_CERT: key.certFile } })).stderr;
  expect(await stderrFor(unowned)).toMatch(/may prune it for applyset.kubernetes.io.part-of/);
  expect(await stderrFor(tracked)).toBe("");
});

test("a certificate that was pasted with no-break spaces before its lines still seals", async () => {
  const { ok } = folder({ "pasted.pem": readFileSync(key.certFile, "utf8").replace(/^/gm, "\u00a0\u00a0") });
  expect(await valuesIn(await ok("seal --cert pasted.pem", { input: SECRET }))).toEqual(VALUES);
});
