// From sops-secrets-operator to the chart, and back. No Pod runs here, so its Secrets are put in place by hand.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { install, only, rendered, runDeployment, template } from "../install/helm.ts";
import { CRD, deployment, helm, migrate, object, release } from "../migrate/old-tools.ts";
import {
  eventually,
  idle,
  isHealthyToFlux,
  output,
  pathWith,
  readCrds,
  ROOT,
  run,
  sealwright,
  startCluster,
} from "../support/index.ts";
import { AGE, sopsSecret } from "./objects.ts";

const NAME = "sopssecrets.isindir.github.com";
const ARN = "arn:aws:kms:eu-west-1:123456789012:key/k";
const OLD = "sops/sops-secrets-operator";
let cluster;
beforeAll(async () => void (cluster = await startCluster({ crds: "none" })));
afterAll(() => cluster?.stop());

const podOf = (objects) => objects.find(({ kind }) => kind === "Deployment").spec.template.spec;

test("the chart has nothing of the feature until it is switched on, and neither have the plain manifests", async () => {
  expect(JSON.stringify(await rendered())).not.toMatch(/sops/i);
  expect(await readFile(`${ROOT}deploy/kustomization.yaml`, "utf8")).not.toContain("sops");
});

test("the chart mounts the identities, guards their Secret, and lists the keys", async () => {
  const keys = [{ key: AGE.recipient, namespaces: ["a", "team-*"] }, { key: ARN }];
  const extra = {
    extraVolumes: [{ name: "more", emptyDir: {} }],
    extraVolumeMounts: [{ name: "more", mountPath: "/more" }],
  };
  const { containers, volumes } = podOf(
    await rendered({ ...only(), ...extra, sops: { enabled: true, ageKeySecret: { name: "age", key: "k" }, keys } }),
  );
  const [{ args, env, volumeMounts }] = containers;
  const listed = [`${AGE.recipient}=a`, `${AGE.recipient}=team-*`, `${ARN}=*`].map((entry) => `--sops-keys=${entry}`);
  expect(args).toEqual(expect.arrayContaining(["--features=sops", "--protected-secrets=age", ...listed]));
  expect(volumes).toMatchObject([{ name: "more" }, { name: volumeMounts[1].name, secret: { secretName: "age" } }]);
  expect(env).toContainEqual({ name: "SOPS_AGE_KEY_FILE", value: `${volumeMounts[1].mountPath}/k` });
  expect((await template({ sops: { keys: [{ key: ARN, namespaces: [] }] } })).code).toBe(1);
});

test(
  "migrate finds the key and the objects that would not open, the Secrets survive the move, and the way back is open",
  { timeout: 240_000 },
  async () => {
    expect((await migrate(cluster)).values.sops).toBeUndefined();
    const [crd] = (await readCrds(process.env.UPSTREAM_CRDS ? "upstream" : "ours", ["sops"])).filter(
      ({ metadata }) => metadata.name === NAME,
    );
    // Without upstream's CRD, ours stands in.
    for (const { schema } of crd.spec.versions) delete schema.openAPIV3Schema.description;
    const old = deployment(OLD, "quay.example/isindir/sops-secrets-operator:0.21.1", {
      args: ["-leader-elect", "-default-enforce-ownership=true"],
      env: [{ name: "SOPS_AGE_KEY_FILE", value: "/etc/age/key" }],
      volumeMounts: [{ name: "age", mountPath: "/etc/age" }],
    });
    old.spec.template.spec.volumes = [{ name: "age", secret: { secretName: "age-key" } }];
    await release(cluster, OLD, [old, object("v1", "Secret", "sops/age-key", { stringData: { key: AGE.identity } })], {
      crds: [crd],
    });

    const declared = await sopsSecret({ namespace: "default", name: "app" }, [
      { name: "db", labels: { team: "a" }, stringData: { a: "1" } },
    ]);
    const { apiVersion, kind, metadata } = await eventually(() => cluster.apply(declared));
    const ownerReferences = [
      { apiVersion, kind, name: "app", uid: metadata.uid, controller: true, blockOwnerDeletion: true },
    ];
    const made = await cluster.create(
      object("v1", "Secret", "default/db", { stringData: { a: "1" } }, { labels: { team: "a" }, ownerReferences }),
    );
    await cluster.patch(
      kind,
      "default",
      "app/status",
      { status: { message: "Healthy", observedGeneration: null } },
      "manager",
    );
    const closed = { kms: { kms: [{ arn: ARN, enc: "-" }] }, pgp: { pgp: [{ fp: "0123ABCD", enc: "-" }] } };
    for (const [name, sops] of Object.entries(closed))
      await cluster.apply({ ...declared, metadata: { namespace: "default", name }, sops });

    const report = await migrate(cluster, "--features=sops");
    expect(report.tools).toMatchObject([{ name: "sops-secrets-operator", state: "running", objects: 3 }]);
    expect(report.values).toMatchObject({ flags: { "default-enforce-ownership": "true" } });
    expect(report.values.sops).toEqual({ enabled: true, ageKeySecret: { name: "age-key", key: "key" } });
    expect(report.findings).toMatchObject([
      { name: "kms", reason: "KeyNotListed", message: expect.stringContaining(ARN) },
      { name: "pgp", reason: "Unsupported", message: expect.stringMatching(/PGP key 0123ABCD.*--add-age/) },
    ]);
    expect(report.step["back-up"].text).toContain("kubectl get secret -n sops age-key");
    expect(report.step.install.text).toContain("copy Secret sops/age-key to the namespace kube-system");
    expect(JSON.stringify(report)).not.toContain("AGE-SECRET-KEY");
    for (const name of Object.keys(closed)) await cluster.delete(kind, "default", name);
    const diff = await sealwright(["diff", "--features=sops", "-o", "json"], { env: { ...cluster.env, ...AGE.env } });
    expect([diff.code, JSON.parse(diff.stdout).changes]).toEqual([0, []]);

    await cluster.kubectl(["scale", "-n", "sops", "deployment/sops-secrets-operator", "--replicas=0"]);
    await install(cluster, report.values);
    const operator = await runDeployment(cluster);
    await output(sealwright(["migrate", "--features=sops", "--apply", "--yes"], { env: cluster.env }));
    await helm(cluster, "uninstall", "sops-secrets-operator", "-n", "sops");
    await install(cluster, report.values);
    await eventually(async () =>
      expect((await cluster.get(kind, "default", "app")).status.conditions).toMatchObject([{ status: "True" }]),
    );
    await idle(operator);
    expect((await migrate(cluster, "--features=sops")).tools).toEqual([]);
    expect(await cluster.get("Secret", "sops", "age-key")).toBeDefined();
    const isAsMade = async () =>
      expect(await cluster.get("Secret", "default", "db")).toMatchObject({
        data: made.data,
        metadata: { uid: made.metadata.uid, labels: { team: "a" }, ownerReferences },
      });
    await isAsMade();

    await operator.stop();
    await helm(cluster, "uninstall", "sealwright", "-n", "kube-system");
    const guide = await readFile(`${ROOT}docs/migrating.md`, "utf8");
    const script = join(cluster.folder, "back.sh");
    await writeFile(
      script,
      `${/patch_status\(\) \{[^]*?\n {3}\}/.exec(guide)[0]}\n${/patch_status sopssecrets.*/.exec(guide)[0]}\n`,
    );
    await output(run("bash", ["-e", script], { env: { ...cluster.env, PATH: await pathWith("kubectl") } }));
    await cluster.patch(kind, "default", "app", { spec: { suspend: false } });
    expect(isHealthyToFlux(await cluster.get(kind, "default", "app"))).toBe(true);
    await cluster.kubectl(["apply", "--server-side", "--force-conflicts", "-f", "-"], { input: JSON.stringify(crd) });
    expect((await cluster.get(CRD, "", NAME)).spec.versions).toHaveLength(crd.spec.versions.length);
    expect(await cluster.get(kind, "default", "app")).toMatchObject({
      spec: declared.spec,
      sops: declared.sops,
      status: { message: "Healthy" },
    });
    await isAsMade();
  },
);
