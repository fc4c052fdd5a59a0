// `npm run test:binary` runs all of the CLI's tests against the binary. These cover what only the binary can get wrong.
import { mkdirSync, symlinkSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { startOperatorProcess } from "../../src/sandbox/operator-process.ts";
import { workspace } from "../cli/workspace.ts";
import { startMock } from "../external/mock.ts";
import { realToken } from "../external/services/onepassword-sdk.ts";
import { eventually, output, ROOT, run, secretWith, startCluster } from "../support/index.ts";
import { exercises, externalSecret, fetching } from "./exercises.ts";
import { FEATURES } from "./helm.ts";

const { path, write } = workspace();
const binary = path("build/sealwright");
/** It holds the binary's other names, and no node. */
const PATH = path("bin");

let cluster, operator, mock;
const start = (program, args, options = {}) =>
  output(run(program, args, { ...options, env: { ...cluster.env, PATH } }));

beforeAll(async () => {
  [cluster, mock] = await Promise.all([
    startCluster(),
    startMock(() => ({ status: 401, json: {} }), { tls: true }),
    output(run(process.execPath, [`${ROOT}scripts/build-binary.js`, path("build")])),
  ]);
  mkdirSync(PATH);
  for (const name of ["kubeseal", "kubectl-sealwright"]) symlinkSync(binary, `${PATH}/${name}`);
  const env = { PATH, NODE_EXTRA_CA_CERTS: write("ca.pem", mock.ca) };
  operator = await startOperatorProcess(binary, cluster.controlPlane, { env });
  cluster.operators.push(operator);
}, 240_000);
afterAll(async () => {
  mock?.stop();
  await cluster?.stop();
});

test.concurrent("the release's own trial of the binary passes", async () => {
  expect(await output(run("bash", [`${ROOT}scripts/try-binary.sh`, binary]))).toBe(`${binary} works\n`);
});

test.concurrent(
  "it seals as kubeseal, renders a template as the operator, and reports as a kubectl plugin",
  async () => {
    const namespace = await cluster.namespace();
    await eventually(async () =>
      expect(await cluster.get("ConfigMap", "kube-system", "sealwright-certificate")).toBeDefined(),
    );
    const input = JSON.stringify({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name: "db" },
      stringData: { a: "1" },
    });
    const sealed = JSON.parse(await start(`${PATH}/kubeseal`, ["-o=json"], { input }));
    sealed.spec.template.data = { hash: "{{ bcrypt .a | trunc 4 }}" };
    await cluster.create(sealed);
    await secretWith(cluster, namespace, "db", { a: "1", hash: "$2a$" });
    await eventually(async () =>
      expect(await start("kubectl", ["sealwright", "status", "-n", namespace])).toMatch(/db +SealedSecret\/db +Ready/),
    );
    expect(await start("kubectl", ["sealwright", "--help"])).toMatch(/^Usage: kubectl sealwright /);
    expect(await start(`${PATH}/kubeseal`, ["--version"])).toBe(`kubeseal version: v${manifest.version}\n`);
  },
);

test.concurrent("its operator serves every default feature", async () => {
  const [here, there] = [await cluster.namespace(), await cluster.namespace()];
  await Promise.all(FEATURES.map((name) => exercises[name]({ cluster, operator, home: "kube-system", here, there })));
});

test.concurrent("1Password's SDK loads from it, and logs in at the token's server", async () => {
  const namespace = await cluster.namespace();
  const stringData = { token: realToken(mock, "binary@example.invalid") };
  await cluster.create({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "token" }, stringData });
  const onepasswordSDK = { vault: "shop", auth: { serviceAccountSecretRef: { name: "token", key: "token" } } };
  const [apiVersion, metadata] = ["external-secrets.io/v1", { namespace, name: "op" }];
  await cluster.create({ apiVersion, kind: "SecretStore", metadata, spec: { provider: { onepasswordSDK } } });
  const data = [{ secretKey: "a", remoteRef: { key: "db/password" } }];
  await cluster.create(externalSecret(metadata, { ...fetching("SecretStore", "op"), data }));
  const login = () => mock.requests.find(({ body }) => body.includes("binary@example.invalid"));
  await eventually(() => expect(login()?.path).toBe("/api/v3/auth/start"));
});
