import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { Command } from "commander";
import { count, MultilineError } from "../formats/text.ts";
import type { KubeObject } from "../kube/objects.ts";
import { MAX_FILE_BYTES } from "../manifests/files.ts";
import { parseManifests } from "../manifests/manifest.ts";
import { Source } from "../manifests/source.ts";
import { features } from "../operator/features.ts";
import { cleanEnvironment, lastLines } from "../sandbox/daemon.ts";
import {
  builtInExamples,
  findExamples,
  linkPrograms,
  runExample,
  shellQuote,
  type Example,
} from "../sandbox/examples.ts";
import { startOperatorProcess, type OperatorProcess } from "../sandbox/operator-process.ts";
import { commandFor, ownPath } from "../sandbox/own-program.ts";
import { startSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import { examples, print, printLines, styleText } from "./terminal.ts";

interface Options {
  once?: true;
  examples?: string;
}

const ALL_FEATURES = `--features=${features.map(({ name }) => name).join()}`;
/** One restart at a time, so that the order can be seen. */
const ARGS = [ALL_FEATURES, "--restart-concurrency=1"];

export const command = (): Command =>
  new Command("sandbox")
    .summary("try everything on a throwaway local cluster")
    .description(
      "Start etcd, an API server, Kubernetes' controllers, a Vault and the operator on loopback, run the examples, and " +
        "stay up until Ctrl-C. Your own cluster and kubeconfig are never touched.",
    )
    .option("--once", "exit after the examples, with status 1 if one failed")
    .option("--examples <folder>", "run the examples of this folder instead of the built-in ones")
    .addHelpText("after", examples("sealwright sandbox", "sealwright sandbox --once"))
    .action(run);

async function run(options: Options): Promise<void> {
  const program = ownPath();
  const given = options.examples === undefined ? undefined : await findExamples(options.examples);

  print("Starting etcd, kube-apiserver, kube-controller-manager and Vault on loopback");
  const sandbox = await startSandbox({ crds: await readCrds(program), vault: true, workloads: true });
  let operator: OperatorProcess | undefined;
  const stop = async (): Promise<void> => {
    await operator?.stop("SIGKILL");
    await sandbox.stop();
  };
  // Until here a signal ends this process at once, and the servers follow it.
  const interrupted = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });

  const serve = async (): Promise<void> => {
    const all = given ?? (await findExamples(await builtInExamples(join(sandbox.controlPlane.folder, "examples"))));
    print("Starting the operator");
    const age = await makeAgeKey(sandbox);
    const settings = { args: ARGS, env: age, log: logPath(sandbox) };
    operator = await startOperatorProcess(program, sandbox.controlPlane, settings);
    const variables = { ...(await variablesOf(sandbox, operator, program)), ...age };
    const failed = await runExamples(all, sandbox, variables);
    if (failed.length > 0) {
      printLines(["\nThe operator's last lines:", ...lastLines(operator.logs())]);
      const failure = `${count(failed.length, "example")} failed: ${failed.join(", ")}`;
      if (options.once) throw new Error(failure);
      print(styleText("red", failure));
    } else printLines(["", styleText("green", `${count(all.length, "example")} converged.`)]);
    if (options.once) return;
    await printNextSteps(all, sandbox, variables);
    await operator.exited;
    throw new MultilineError(["the operator exited. Its last lines:", ...lastLines(operator.logs())]);
  };

  const finished = await Promise.race([serve().then(() => true), interrupted]).finally(stop);
  // An example may still be running. It ends with this process.
  if (!finished) process.exit(options.once ? 130 : 0);
}

const logPath = (sandbox: Sandbox): string => join(sandbox.controlPlane.folder, "operator.log");
const binPath = (sandbox: Sandbox): string => join(sandbox.controlPlane.folder, "bin");

async function readCrds(program: string): Promise<KubeObject[]> {
  const options = { encoding: "buffer", maxBuffer: MAX_FILE_BYTES } as const;
  const { stdout } = await promisify(execFile)(...commandFor(program, "crds", ALL_FEATURES), options);
  return parseManifests(new Source("sealwright crds", stdout)).map(({ value }) => value as unknown as KubeObject);
}

/** Resolves with the variables by which the operator and sops find the key. */
async function makeAgeKey({ controlPlane }: Sandbox): Promise<Record<string, string>> {
  const { generateIdentity, identityToRecipient } = await import("age-encryption");
  const [identity, file] = [await generateIdentity(), join(controlPlane.folder, "age-keys.txt")];
  await writeFile(file, `${identity}\n`, { mode: 0o600 });
  return { SOPS_AGE_KEY_FILE: file, SOPS_AGE_RECIPIENTS: await identityToRecipient(identity) };
}

/** What points kubectl, vault and sealwright at the sandbox. */
async function variablesOf(
  sandbox: Sandbox,
  operator: OperatorProcess,
  program: string,
): Promise<Record<string, string>> {
  await linkPrograms(binPath(sandbox), program);
  return {
    KUBECONFIG: sandbox.controlPlane.kubeconfig,
    ...(sandbox.vault && { VAULT_ADDR: sandbox.vault.url, VAULT_TOKEN: sandbox.vault.token }),
    // An API server will not proxy a Service to loopback.
    SEALED_SECRETS_CONTROLLER_URL: operator.url,
  };
}

/** Resolves to the names of those that failed. */
async function runExamples(all: Example[], sandbox: Sandbox, variables: Record<string, string>): Promise<string[]> {
  const inherited = cleanEnvironment(sandbox.controlPlane.folder);
  const env = { ...inherited, ...variables, PATH: [binPath(sandbox), inherited.PATH].join(delimiter) };
  const failed: string[] = [];
  for (const example of all) {
    printLines(["", styleText("bold", example.name)]);
    const show = (line: string): void => print(`  ${line.startsWith("#") ? styleText("dim", line) : line}`);
    const converged = await runExample(example, env, show);
    print(converged ? styleText("green", `✓ ${example.name}`) : styleText("red", `✗ ${example.name} failed`));
    if (!converged) failed.push(example.name);
  }
  return failed;
}

async function printNextSteps(all: Example[], sandbox: Sandbox, variables: Record<string, string>): Promise<void> {
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  exports.push(`export PATH=${shellQuote(binPath(sandbox))}:"$PATH"`);
  const file = join(sandbox.controlPlane.folder, "env.sh");
  await writeFile(file, `${exports.join("\n")}\n`, { mode: 0o600 });

  print(`\nIn another terminal, run ${styleText("bold", `source ${shellQuote(file)}`)}, or paste what it holds:`);
  print();
  for (const line of exports) print(`  ${line}`);
  printLines(["", "Then try:", ""]);
  for (const line of all.flatMap(({ suggestions }) => suggestions)) print(`  ${line}`);
  print(`  tail -f ${shellQuote(logPath(sandbox))}`);
  print("\nCtrl-C stops the sandbox and removes its data.");
}
