// What the stores beyond Vault and AWS need from a move.
import { expect, test } from "vitest";
import { output, ROOT, run, sealwright } from "../support/index.ts";
import { deployment, external, helm, inGroup, migrate, object, oldCrds, release } from "./old-tools.ts";
import { cluster, create, ESO, ESO_IMAGE } from "./scene.ts";

function withPod(workload, { labels, volumes }) {
  Object.assign(workload.spec.template.metadata.labels, labels);
  workload.spec.template.spec.volumes = volumes;
  return workload;
}

test("the values carry the cloud identity's variables, labels and volumes, and no credential", async () => {
  const env = [
    { name: "GOOGLE_APPLICATION_CREDENTIALS", value: "/google/key.json" },
    { name: "AZURE_CLIENT_ID", value: "client" },
    { name: "AZURE_CLIENT_SECRET", value: "MARKER" },
    { name: "DOPPLER_BASE_URL", value: "https://user:MARKER@doppler.invalid" },
  ];
  const volumes = [
    { name: "google", secret: { secretName: "google-key" } },
    { name: "token", projected: { sources: [{ serviceAccountToken: { audience: "google", path: "token" } }] } },
    { name: "scratch", emptyDir: {} },
  ];
  const volumeMounts = volumes.map(({ name }) => ({ name, mountPath: `/${name}` }));
  const labels = { "azure.workload.identity/use": "true" };
  await create(withPod(deployment(ESO, ESO_IMAGE, { env, volumeMounts }), { labels, volumes }));
  const report = await migrate(cluster);
  expect(report.values).toMatchObject({
    podLabels: labels,
    extraEnv: env.slice(0, 2),
    extraVolumes: volumes.slice(0, 2),
    extraVolumeMounts: volumeMounts.slice(0, 2),
  });
  expect(report.step.install.text).toMatch(/AZURE_CLIENT_SECRET, DOPPLER_BASE_URL.*copy Secret eso\/google-key/s);
  expect(JSON.stringify(report)).not.toContain("MARKER");
  const input = await output(sealwright(["migrate", "-o", "values"], { env: cluster.env }));
  const args = ["template", `${ROOT}deploy/chart`, "--set=crds.install=false", "-f", "-"];
  expect(await output(run("helm", args, { input }))).toMatch(/workload.identity\/use.*secretName: google-key/s);
});

test("bitwarden-sdk-server outlives the old release", async () => {
  const server = "eso/bitwarden-sdk-server";
  const volumes = [{ name: "tls", secret: { secretName: "bitwarden-tls" } }];
  const parts = [
    withPod(deployment(server, "registry.example/bitwarden-sdk-server:v0.6.0"), { volumes }),
    object("v1", "Service", server, { spec: { ports: [{ port: 9998 }] } }),
    object("v1", "ServiceAccount", server),
    object("v1", "Secret", "eso/bitwarden-tls"),
  ];
  await release(cluster, ESO, [deployment(ESO, ESO_IMAGE), ...parts]);
  await output(sealwright(["migrate", "--apply", "--yes"], { env: cluster.env }));
  await helm(cluster, "uninstall", "external-secrets", "-n", "eso");
  const left = await Promise.all(parts.map(({ kind, metadata }) => cluster.get(kind, "eso", metadata.name)));
  expect(left.map((each) => each?.kind)).toEqual(parts.map(({ kind }) => kind));
  expect(await cluster.get("Deployment", "eso", "external-secrets")).toBeUndefined();
  for (const { kind, metadata } of parts) await cluster.delete(kind, "eso", metadata.name);
});

test("an install that left a store to the old controller is told to serve it before that one goes", async () => {
  await cluster.controlPlane.api.installCrds(inGroup(await oldCrds(), "external-secrets.io"));
  const args = ["run", "--features=external", "--controller-class=sealwright", "--leave-unsupported=true"];
  const hook = { webhook: { url: "https://hook.invalid" } };
  await create(
    deployment(ESO, ESO_IMAGE),
    deployment(
      "kube-system/sealwright",
      "sealwright",
      { args },
      { labels: { "app.kubernetes.io/name": "sealwright" } },
    ),
    external("SecretStore", "shop/moved", { provider: { fake: { data: [] } }, controller: "sealwright" }),
    external("SecretStore", "shop/left", { provider: hook }),
    external("SecretStore", "shop/copy", { provider: hook, controller: "default" }),
  );
  const { values, step } = await migrate(cluster);
  expect(values.flags).toEqual({ "controller-class": "sealwright", "also-serve": "webhook" });
  expect(step.install.text).toContain("Set spec.controller: sealwright on SecretStore shop/copy");
});
