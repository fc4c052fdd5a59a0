import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { currentBudget } from "../budget/current.ts";
import { onThread } from "../budget/threads.ts";
import { FairPool } from "../budget/shares.ts";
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
/** A thread is ended when idle, to give its memory back. */
const idleMs = 5000;

/** One namespace can use only one of the two threads. */
const places = new FairPool(2);
const idle = new Map<Worker, NodeJS.Timeout>();

function takeThread(): Worker {
  const [thread] = idle.keys();
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 64, maxYoungGenerationSizeMb: 8 } };
  if (!thread) return new Worker(new URL("./template-worker.js", import.meta.url), options);
  clearTimeout(idle.get(thread));
  idle.delete(thread);
  thread.ref();
  return thread;
}

async function run(job: keyof Jobs, input: unknown): Promise<unknown> {
  const thread = takeThread();
  const stop = () => {
    idle.delete(thread);
    void thread.terminate();
  };
  const [deadline, budget] = [AbortSignal.timeout(jobTimeoutMs), currentBudget()];
  const signal = budget ? AbortSignal.any([deadline, budget.signal]) : deadline;
  thread.postMessage({ job, input });
  const [{ output }] = (await once(thread, "message", { signal }).catch(() => {
    stop();
    throw new Fault(
      deadline.aborted ? `it did not finish within ${jobTimeoutMs / 1000} s` : "it needs too much memory",
    );
  })) as [{ output: unknown }];
  thread.unref();
  idle.set(thread, setTimeout(stop, idleMs).unref());
  if (output === undefined) throw new Fault(failures[job]);
  return output;
}

/** Runs a job of template-worker.js. */
export function inWorker<J extends keyof Jobs>(job: J, input: Jobs[J]["input"]): Promise<Jobs[J]["output"]> {
  return onThread(() => run(job, input), places) as Promise<Jobs[J]["output"]>;
}
