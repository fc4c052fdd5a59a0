import { spawn } from "node:child_process";
import { delimiter, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CATALOG, type Program } from "../../src/sandbox/catalog.ts";
import { shellQuote } from "../../src/sandbox/examples.ts";
import { commandFor } from "../../src/sandbox/own-program.ts";
import { findProgram } from "../../src/sandbox/programs.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** The program under test: the bundle, or the binary that SEALWRIGHT_BINARY names. */
export const SEALWRIGHT = resolve(ROOT, process.env.SEALWRIGHT_BINARY || "dist/sealwright.js");
/** The words by which a shell runs it. */
export const IN_SHELL = commandFor(SEALWRIGHT).flat().map(shellQuote).join(" ");

/** By default, Kubernetes' programs and Helm spend much of their CPU time on collecting garbage. */
export const LESS_GO_GC = { GOGC: "800", GOMEMLIMIT: "1GiB", GOMAXPROCS: "1" };

/** As in the image. More of V8's helper threads only cost CPU time while the cores are busy. */
export const FEWER_THREADS = { NODE_OPTIONS: "--v8-pool-size=1" };

export interface RunOptions {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
  /** stdout, untouched. */
  bytes: Buffer;
}

/**
 * Runs a program to its end, and resolves whatever its exit status. kubectl, kubeseal, helm, kustomize and vault are
 * fetched if the machine lacks them. The developer's own cluster, Vault and cloud settings are not passed on.
 */
export async function run(program: string, args: string[], { input, env, cwd }: RunOptions = {}): Promise<Result> {
  const path = program in CATALOG ? await findProgram(program as Program) : program;
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(KUBERNETES_|VAULT_|SOPS_|AWS_|SEALED_SECRETS_|GITHUB_|FORCE_COLOR)/.test(name),
  );
  const child = spawn(path, args, {
    cwd,
    env: {
      ...Object.fromEntries(inherited),
      ...LESS_GO_GC,
      KUBECONFIG: "/dev/null",
      AWS_EC2_METADATA_DISABLED: "true",
      ...env,
    },
  });
  const [stdout, stderr]: Buffer[][] = [[], []];
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  child.stdin.on("error", () => undefined).end(input);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      const bytes = Buffer.concat(stdout);
      resolve({ code, stdout: bytes.toString(), stderr: Buffer.concat(stderr).toString(), bytes });
    });
  });
}

/** Runs the built program. */
export const sealwright = (args: string[], options?: RunOptions) =>
  // Node would read the developer's own CAs at each start, which takes as long as a short command.
  run(...commandFor(SEALWRIGHT, ...args), {
    ...options,
    env: { ...FEWER_THREADS, NODE_EXTRA_CA_CERTS: undefined, ...options?.env },
  });

/** The stdout of a run that must succeed: `await output(run("helm", […]))`. */
export async function output(running: Promise<Result>): Promise<string> {
  const { code, stdout, stderr } = await running;
  if (code !== 0) throw new Error(`exit status ${code}: ${stderr || stdout}`);
  return stdout;
}

/** A PATH on which a shell script finds the named programs. */
export async function pathWith(...programs: Program[]): Promise<string> {
  const paths = await Promise.all(programs.map((program) => findProgram(program)));
  return [...paths.map((path) => path.replace(/\/[^/]+$/, "")), process.env.PATH].join(delimiter);
}
