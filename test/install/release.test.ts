// No image can be built in a test, so the Dockerfile's build stage is followed by hand, and its result is run alone.
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startOperatorProcess } from "../../src/sandbox/operator-process.ts";
import { certificateOf, sealedSecret } from "../sealed/sealing.ts";
import { output, parseYaml, pathWith, ROOT, run, secretWith, startCluster } from "../support/index.ts";
import { exercises } from "./exercises.ts";
import { FEATURES } from "./helm.ts";

let folder, cluster, operator;
beforeAll(async () => (folder = await mkdtemp(join(tmpdir(), "sealwright-release-"))));
afterAll(async () => {
  await operator?.stop("SIGKILL");
  await cluster?.stop();
  await rm(folder, { recursive: true });
});

test.concurrent(
  "the files that the image holds run alone, and may write nothing",
  async () => {
    const dockerfile = await readFile(`${ROOT}Dockerfile`, "utf8");
    const [, build, image] = dockerfile.split(/^FROM /m);
    const allowed = (await readFile(`${ROOT}.dockerignore`, "utf8")).split("\n");
    const stage = join(folder, "src");
    for (const path of build.match(/(?<=^COPY ).*(?= )/gm).flatMap((paths) => paths.split(" "))) {
      expect(allowed).toContain(`!${path}`);
      await cp(ROOT + path, join(stage, path), { recursive: true });
    }
    await symlink(`${ROOT}node_modules`, join(stage, "node_modules"));
    await output(run("sh", ["-c", /^RUN (node .*)/m.exec(build)[1]], { cwd: stage }));
    expect(image.match(/^(COPY|ADD|RUN|USER) .*/gm)).toEqual(["COPY --from=build /src/dist /app", "USER 65532:65532"]);
    await cp(join(stage, "dist"), join(folder, "app"), { recursive: true });
    await rm(stage, { recursive: true });

    cluster = await startCluster();
    const permission = process.allowedNodeEnvironmentFlags.has("--permission")
      ? "--permission"
      : "--experimental-permission";
    const NODE_OPTIONS = `${permission} --allow-worker --allow-fs-read=${folder}/app/* --allow-fs-read=${cluster.folder}/*`;
    const [, script] = JSON.parse(/^ENTRYPOINT (.*)/m.exec(image)[1]);
    const network = process.allowedNodeEnvironmentFlags.has("--allow-net") ? " --allow-net" : "";
    operator = await startOperatorProcess(join(folder, script), cluster.controlPlane, {
      env: { NODE_OPTIONS: NODE_OPTIONS + network },
    });
    const [here, there] = [await cluster.namespace(), await cluster.namespace()];
    await Promise.all(
      FEATURES.map((feature) => exercises[feature]({ cluster, operator, home: "kube-system", here, there })),
    );
    // bcrypt runs in a worker, which is a file of its own.
    const template = { data: { hash: "{{ bcrypt .a | trunc 4 }}" } };
    await cluster.apply(sealedSecret(await certificateOf(operator), here, "worker", { a: "1" }, { template }));
    await secretWith(cluster, here, "worker", { a: "1", hash: "$2a$" });
  },
  120_000,
);

test.concurrent("a release has a package that runs, and a chart and manifests that name its image", async () => {
  const out = join(folder, "release");
  const binary = "sealwright-0-linux-amd64.tar.gz";
  await mkdir(out);
  await writeFile(join(out, binary), "as the workflow leaves it");
  await output(
    run(`${ROOT}scripts/release.sh`, ["registry.example/sealwright", out], { env: { PATH: await pathWith("helm") } }),
  );
  const { version } = JSON.parse(await readFile(`${ROOT}package.json`, "utf8"));
  const [archive, chart] = [`sealwright-${version}.tgz`, `sealwright-chart-${version}.tgz`];
  const files = ["crds.yaml", "operator.yaml", binary, archive, chart];
  expect((await readdir(out)).sort()).toEqual(["SHA256SUMS", ...files]);
  expect((await output(run("sha256sum", ["-c", "SHA256SUMS"], { cwd: out }))).trim().split("\n").sort()).toEqual(
    files.map((file) => `${file}: OK`),
  );
  const image = `image: "registry.example/sealwright:${version}"`;
  expect(await output(run("helm", ["template", join(out, chart)]))).toContain(image);
  expect(await readFile(join(out, "operator.yaml"), "utf8")).toContain(image);
  await output(run("tar", ["xzf", archive], { cwd: out }));
  const crds = await output(run(process.execPath, [join(out, "package/dist/sealwright.js"), "crds"]));
  expect(parseYaml(await readFile(join(out, "crds.yaml"), "utf8"))).toHaveLength(parseYaml(crds).length);
});
