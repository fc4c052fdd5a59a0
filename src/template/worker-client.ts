import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Fault } from "./error.ts";

interface Jobs {
  bcrypt: { input: { password: string }; output: string };
  readPkcs12: { input: { archive: string; password: string }; output: { keys: string[]; certificates: string[] } };
}

const failures: Record<keyof Jobs, string> = {
  bcrypt: "the password could not be hashed",
  readPkcs12: "the password is wrong, or the input is not a PKCS#12 archive (if it is base64, use b64dec first)",
};

/** An archive chooses its own iteration count, so a job can be made to run for ever. */
const jobTimeoutMs = 15_000;
/** The thread is ended when idle, to give its memory back. */
const idleMs = 5000;

let worker: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

function stop(): void {
  void worker?.terminate();
  worker = undefined;
}

async function run(job: keyof Jobs, input: unknown): Promise<unknown> {
  clearTimeout(idleTimer);
  const thread = (worker ??= new Worker(new URL("./template-worker.js", import.meta.url), { execArgv: [] }));
  thread.ref();
  thread.postMessage({ job, input });
  let output: unknown;
  try {
    [{ output }] = (await once(thread, "message", { signal: AbortSignal.timeout(jobTimeoutMs) })) as [
      { output: unknown },
    ];
  } catch {
    stop();
    throw new Fault(`it did not finish within ${jobTimeoutMs / 1000} s`);
  }
  thread.unref();
  idleTimer = setTimeout(stop, idleMs).unref();
  if (output === undefined) throw new Fault(failures[job]);
  return output;
}

/** Runs a job of template-worker.js. Jobs take turns, so one template with many of them does not hold up another. */
export function inWorker<J extends keyof Jobs>(job: J, input: Jobs[J]["input"]): Promise<Jobs[J]["output"]> {
  const result = queue.then(() => run(job, input));
  queue = result.catch(() => undefined);
  return result as Promise<Jobs[J]["output"]>;
}
