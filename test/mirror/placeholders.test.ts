import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  base64Of,
  eventually,
  idle,
  output,
  ROOT,
  run,
  secretWith,
  startCluster,
  startOperator,
} from "../support/index.ts";
import { placeholder, reflector, REFLECTOR, source, warning } from "./mirroring.ts";

const TLS = "kubernetes.io/tls";
const PULL = "kubernetes.io/dockerconfigjson";
const VALUES = { "tls.crt": "certificate", "tls.key": "key" };
const MODES = { "client-side": [], "server-side": ["--server-side", "--force-conflicts"] };

let cluster, operator;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  operator = await startOperator(cluster, { args: ["--features=mirror"] });
});
afterAll(() => cluster?.stop());

async function stage(mode = "server-side") {
  const namespace = await cluster.namespace();
  await cluster.create(source(namespace, "source", VALUES, { type: TLS }));
  const manifest = (fields) => placeholder(namespace, "copy", `${namespace}/source`, fields);
  return {
    namespace,
    manifest,
    apply: (fields, flags = MODES[mode]) =>
      cluster.kubectl(["apply", ...flags, "-f", "-"], { input: JSON.stringify(manifest(fields)) }),
    /** Resolves once the mirror has these values and this type, and any recreation has ended. */
    becomes: (type, values = VALUES) =>
      eventually(async () => {
        const mirror = await secretWith(cluster, namespace, "copy", values);
        expect(mirror.type).toBe(type);
        expect(mirror.metadata.managedFields.length).toBeGreaterThan(1);
        return mirror;
      }),
    async helm(label, ...flags) {
      const chart = join(cluster.folder, namespace);
      await mkdir(join(chart, "templates"), { recursive: true });
      await writeFile(join(chart, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
      await writeFile(join(chart, "templates/copy.yaml"), JSON.stringify(manifest({ labels: { label } })));
      await output(
        run("helm", ["upgrade", "--install", "app", chart, "-n", namespace, ...flags], { env: cluster.env }),
      );
    },
  };
}

const modes = Object.keys(MODES);

test.concurrent.each(
  modes.flatMap((mode) => [
    [mode, {}],
    [mode, { data: {} }],
  ]),
)("a bare placeholder applied %s (%j) gets its source's type, and can be applied again", async (mode, fields) => {
  const it = await stage(mode);
  await it.apply({ ...fields, labels: { label: "1" } });
  const filled = await it.becomes(TLS);
  expect(filled.metadata.annotations).toMatchObject(
    reflector({ "auto-reflects": "False", "reflected-at": expect.stringMatching(/\+00:00$/) }),
  );
  await it.apply({ ...fields, labels: { label: "1" } });
  expect(await it.becomes(TLS)).toMatchObject({
    metadata: { uid: filled.metadata.uid, annotations: filled.metadata.annotations },
  });
  // Without force, this fails unless the user's manager got its fields back.
  await it.apply({ ...fields, labels: { label: "2" } }, MODES[mode].slice(0, 1));
  expect((await it.becomes(TLS)).metadata).toMatchObject({ uid: filled.metadata.uid, labels: { label: "2" } });

  await cluster.delete("Secret", it.namespace, "source");
  await cluster.create(source(it.namespace, "source", { ".dockerconfigjson": "{}" }, { type: PULL }));
  await it.becomes(PULL, { ".dockerconfigjson": "{}" });
  await it.apply({ ...fields, labels: { label: "3" } }, MODES[mode].slice(0, 1));
});

test.concurrent.each(modes)(
  "a placeholder that says Opaque, applied %s, gets the data and a Warning with the fix",
  async (mode) => {
    const it = await stage(mode);
    await it.apply({ type: "Opaque" });
    const { metadata } = await it.becomes("Opaque");
    await warning(
      cluster,
      it.namespace,
      "copy",
      /type stays Opaque and not kubernetes.io\/tls.*Remove "type" from the manifest.*recreate=always/,
    );
    await it.apply({ type: "Opaque" });
    expect((await it.becomes("Opaque")).metadata.uid).toBe(metadata.uid);
    await it.apply({});
    await it.becomes(TLS);
  },
);

test.concurrent.each(modes)("recreate: always overrides a stated type, applied %s", async (mode) => {
  const it = await stage(mode);
  await it.apply({ type: "Opaque", annotations: { "sealwright.dev/recreate": "always" } });
  expect((await it.becomes(TLS)).metadata.annotations[`${REFLECTOR}reflects`]).toBe(`${it.namespace}/source`);
});

test.concurrent.each([
  ["client-side", "Opaque"],
  ["server-side", TLS],
])("a placeholder with a null data, applied %s, ends as %s and can be applied again", async (mode, type) => {
  const it = await stage(mode);
  await it.apply({ data: null });
  await it.becomes(type);
  if (type === "Opaque") await warning(cluster, it.namespace, "copy", /Remove the empty "data"/);
  await it.apply({ data: null });
  await it.becomes(type);
});

test.concurrent.each(
  modes.flatMap((mode) => [
    [mode, ""],
    [mode, "dummy"],
  ]),
)("a typed placeholder applied %s with values %j is filled again after each reset", async (mode, dummy) => {
  const it = await stage(mode);
  const uids = new Set();
  for (let round = 0; round < 3; round++) {
    await it.apply({ type: TLS, data: base64Of({ "tls.crt": dummy, "tls.key": dummy }) });
    uids.add((await it.becomes(TLS)).metadata.uid);
  }
  expect(uids.size).toBe(1);
});

test.concurrent("helm upgrade works on a placeholder that was recreated, with a changed label too", async () => {
  const it = await stage();
  await it.helm("1");
  const { metadata } = await it.becomes(TLS);
  for (const label of ["1", "2"]) {
    await it.helm(label);
    expect((await it.becomes(TLS)).metadata).toMatchObject({ uid: metadata.uid, labels: { label } });
  }
});

test.concurrent("a placeholder that Helm manages client-side keeps its type, with a Warning", async () => {
  const it = await stage();
  await it.helm("1", "--server-side=false");
  await warning(cluster, it.namespace, "copy", /Helm manages it client-side/);
  await it.helm("2", "--server-side=false");
  await it.becomes("Opaque");
  await it.helm("3", "--server-side=true");
  await it.becomes(TLS);
  await it.helm("4", "--server-side=true");
});

test.concurrent.each(modes)(
  "the documented kustomize patch gives a placeholder that can be applied %s",
  async (mode) => {
    const { namespace, becomes } = await stage();
    const page = await readFile(join(ROOT, "docs/mirrors.md"), "utf8");
    const kustomization = /^secretGenerator:[^`]*/m
      .exec(page)[0]
      .replace("platform/wildcard-tls", `${namespace}/source`);
    const folder = join(cluster.folder, namespace);
    await mkdir(folder);
    await writeFile(join(folder, "kustomization.yaml"), kustomization.replaceAll("name: tls", "name: copy"));
    const input = await output(run("kustomize", ["build", folder]));
    for (let round = 0; round < 2; round++) {
      await cluster.kubectl(["apply", ...MODES[mode], "-n", namespace, "-f", "-"], { input });
      await becomes(TLS);
    }
  },
);

test("what Reflector left is taken over without a write, and a placeholder that it filled keeps its type", async () => {
  await operator.stop();
  const [it, other] = [await stage(), await cluster.namespace()];
  const automatic = reflector({ "reflection-auto-enabled": "true", "reflection-auto-namespaces": other });
  const { metadata } = await cluster.patch("Secret", it.namespace, "source", { metadata: { annotations: automatic } });
  const left = (auto) => ({
    data: base64Of(VALUES),
    annotations: reflector({
      "auto-reflects": auto,
      "reflected-version": metadata.resourceVersion,
      "reflected-at": "2026-01-02T03:04:05.1234567+00:00",
    }),
  });
  await cluster.create(it.manifest(left("False")));
  await cluster.create(placeholder(other, "source", `${it.namespace}/source`, { ...left("True"), type: TLS }));
  await operator.restart();
  await warning(cluster, it.namespace, "copy", /Reflector had already filled it/);
  await idle(operator);
  expect(
    [...(await cluster.writes(it.namespace)), ...(await cluster.writes(other))].filter(
      ({ resource }) => resource !== "events",
    ),
  ).toEqual([]);

  for (const key of ["second", "third"]) {
    await cluster.patch("Secret", it.namespace, "source", { data: base64Of({ "tls.key": key }) });
    await it.becomes("Opaque", { ...VALUES, "tls.key": key });
    await secretWith(cluster, other, "source", { ...VALUES, "tls.key": key });
  }
});
