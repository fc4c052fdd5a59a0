import { spawn, type ChildProcess } from "node:child_process";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MultilineError } from "../formats/text.ts";

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

const READY_TIMEOUT_MS = 90_000;
const STOP_TIMEOUT_MS = 30_000;

export const lastLines = (output: string): string[] => output.trimEnd().split("\n").slice(-20);

/** A server process that never outlives this one. */
export class Daemon {
  readonly exited: Promise<Exit>;
  readonly #child: ChildProcess;
  #output = "";
  #running = true;

  constructor(
    readonly name: string,
    program: string,
    args: string[],
    env: NodeJS.ProcessEnv,
    user: { uid?: number; gid?: number; cwd?: string } = {},
  ) {
    // Its own process group keeps Ctrl-C from reaching it, so that servers stop in the order that we choose.
    this.#child = spawn(program, args, { env, ...user, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const record = (text: string): string => (this.#output += text);
    this.#child.stdout?.setEncoding("utf8").on("data", record);
    this.#child.stderr?.setEncoding("utf8").on("data", record);
    this.#child.on("error", (error) => record(error.message));
    if (this.#child.pid !== undefined) this.#child.on("exit", onOurDeath('kill -KILL "$0"', String(this.#child.pid)));
    this.exited = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        this.#running = false;
        resolve({ code, signal });
      });
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** All that it wrote to stdout and stderr. */
  get output(): string {
    return this.#output;
  }

  copyOutputTo(path: string): void {
    for (const stream of [this.#child.stdout, this.#child.stderr])
      stream?.on("data", (text: string) => appendFileSync(path, text));
  }

  /** Waits until `probe` gives true. If the process exits or takes too long, it is ended and its last lines are thrown. */
  async ready(probe: () => boolean | Promise<boolean>, pauseMs = 50): Promise<void> {
    const deadline = Date.now() + READY_TIMEOUT_MS;
    while (this.#running && Date.now() < deadline) {
      if (await (async () => probe())().catch(() => false)) return;
      await sleep(pauseMs);
    }
    const fault = this.#running ? "did not become ready" : "exited while starting";
    await this.stop("SIGKILL");
    throw new MultilineError([`${this.name} ${fault}. Its last lines:`, ...lastLines(this.#output)]);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<Exit> {
    this.signal(signal);
    const timer = setTimeout(() => this.signal("SIGKILL"), STOP_TIMEOUT_MS);
    return this.exited.finally(() => clearTimeout(timer));
  }
}

/**
 * Runs a shell command if this process dies, even by SIGKILL, before the returned function is called. A shell waits on
 * a pipe from us: a line calls it off, and the end of the pipe sets it off.
 */
export function onOurDeath(command: string, argument: string): () => void {
  const watcher = spawn("/bin/sh", ["-c", `read line || { ${command}; }`, argument], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.stdin.on("error", () => undefined);
  watcher.unref();
  return () => {
    if (!watcher.stdin.writableEnded) watcher.stdin.end("\n");
  };
}

/** What a server inherits from us: none of the user's `VAULT_*`, `ETCD_*`, `AWS_*`, proxy or kubeconfig settings. */
export const cleanEnvironment = (home: string): NodeJS.ProcessEnv => ({ PATH: process.env.PATH, HOME: home });

export const answers = async (url: string): Promise<boolean> => {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  await response.arrayBuffer();
  return response.ok;
};
