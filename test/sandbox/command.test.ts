import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../cli/workspace.ts";
import { commandFor } from "../../src/sandbox/own-program.ts";
import { eventually, output, ROOT, run, SEALWRIGHT } from "../support/index.ts";

/** The command lines of the live processes whose home is a sandbox under `folder`. */
const processesUnder = (folder) =>
  readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${folder}/`)
        ? [readFileSync(`/proc/${pid}/cmdline`, "utf8")]
        : [];
    } catch {
      return [];
    }
  });

function start(args, files) {
  const { cwd, path, read } = workspace({ kubeconfig: "mine", ...files });
  mkdirSync(path("tmp"));
  const env = { ...process.env, TMPDIR: path("tmp"), KUBECONFIG: path("kubeconfig") };
  const child = spawn(...commandFor(SEALWRIGHT, "sandbox", ...args), { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let shown = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (shown += chunk));
  return {
    child,
    shown: () => shown,
    closed: new Promise((resolve) => child.on("close", resolve)),
    processes: () => processesUnder(path("tmp")),
    expectNothingLeft() {
      expect(processesUnder(path("tmp"))).toEqual([]);
      expect(readdirSync(path("tmp"))).toEqual([]);
      expect(read("kubeconfig")).toBe("mine");
    },
  };
}

/** Runs each `sh` block of the tutorial. What it prints must include the `text` block that follows, if there is one. */
async function followTutorial(exports) {
  const blocks = [...readFileSync(`${ROOT}docs/tutorial.md`, "utf8").matchAll(/^```(sh|text)\n(.*?)\n```$/gms)];
  expect(blocks.length).toBeGreaterThan(5);
  const { cwd } = workspace({});
  let printed;
  for (const [, language, text] of blocks) {
    if (language === "text") expect(printed).toContain(text);
    else printed = await output(run("bash", ["-ec", [...exports, text].join("\n")], { cwd }));
  }
}

test(
  "the examples, their suggestions and the tutorial work, and Ctrl-C leaves nothing",
  { timeout: 300_000 },
  async () => {
    const sandbox = start([]);
    await eventually(() => sandbox.shown().includes("Ctrl-C stops") || sandbox.child.exitCode !== null, {
      timeout: 240_000,
    });
    const examples = readdirSync(`${ROOT}examples`).filter((name) => existsSync(`${ROOT}examples/${name}/run.sh`));
    for (const name of examples) expect(sandbox.shown()).toContain(`✓ ${name}\n`);

    const exports = sandbox.shown().match(/^ {2}export (KUBECONFIG|VAULT_\w+|SEALED_\w+|PATH)=.*$/gm);
    expect(
      await output(run("bash", ["-ec", `${exports.join("\n")}\nkubectl get secret db -n shop; sealwright keys list`])),
    ).toContain("sealing");
    await followTutorial(exports);
    expect(sandbox.processes()).toHaveLength(5);
    sandbox.child.kill("SIGINT");
    expect(await sandbox.closed).toBe(0);
    sandbox.expectNothingLeft();
  },
);

test("--once runs every example, and fails if one did", { timeout: 120_000 }, async () => {
  const sandbox = start(["--once", "--examples", "mine"], {
    "mine/a/run.sh": "kubectl get secret absent\ntrue\n",
    "mine/b/run.sh": "vault status\n",
  });
  expect(await sandbox.closed).toBe(1);
  expect(sandbox.shown()).toMatch(/✗ a failed.*✓ b.*1 example failed: a/s);
  sandbox.expectNothingLeft();
});

test("a sandbox that is killed outright takes its servers with it", async () => {
  const sandbox = start([]);
  await eventually(() => sandbox.processes().some((line) => line.includes("kube-apiserver")));
  sandbox.child.kill("SIGKILL");
  await eventually(() => sandbox.expectNothingLeft());
});
