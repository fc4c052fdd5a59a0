// The threads that run 1Password's SDK. Each token has its own, since a token names a server that its SDK then trusts.
import { AsyncResource } from "node:async_hooks";
import { Worker } from "node:worker_threads";
import { FairPool } from "../../../../budget/shares.ts";
import { Problem } from "../../../../problem.ts";

/** Each holds its own copy of the SDK. A token whose thread was ended for another's sake logs in again. */
const MAX_THREADS = 4;
const CALL_TIMEOUT_MS = 120_000;

export interface Login {
  auth: string;
  integrationName: string;
  integrationVersion: string;
}

export interface SdkRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: Uint8Array | undefined;
}

/** Resolves with nothing for a request that failed. */
export type Relay = (
  request: SdkRequest,
) => Promise<{ status: number; headers: [string, string][]; bytes: Uint8Array } | undefined>;

/** A failure's `text` is for decisions only, since it can quote the server. */
export interface Outcome {
  result?: unknown;
  failure?: { text: string; atLogin: boolean };
}

type Message = { id: number; request: SdkRequest } | { outcome: Outcome };

const places = new FairPool(MAX_THREADS);
/** The one that was used longest ago comes first. */
const idle = new Set<SdkThread>();
let busy = 0;

export class SdkThread {
  #worker: Worker | undefined;
  #call: { relay: Relay; settle: (outcome: Outcome | undefined) => void } | undefined;

  constructor(private readonly login: Login) {}

  /** Makes one call, whose requests all go to `relay`. The caller waits for it before making another. */
  async run(namespace: string, call: { name: string; args: unknown[] }, relay: Relay): Promise<Outcome> {
    const giveBack = await places.acquire(namespace);
    idle.delete(this);
    busy++;
    for (const oldest of idle) if (busy + idle.size > MAX_THREADS) oldest.close();
    const timer = setTimeout(() => this.close(), CALL_TIMEOUT_MS);
    try {
      const outcome = await new Promise<Outcome | undefined>((settle) => {
        // Otherwise its requests would count for the namespace that started the thread.
        this.#call = { relay: AsyncResource.bind(relay), settle };
        (this.#worker ??= this.#start()).postMessage({ call });
      });
      if (outcome) return outcome;
      throw new Problem(
        "Unreachable",
        `1Password's SDK stopped, or took too long, at ${call.name}. It is started anew.`,
      );
    } finally {
      clearTimeout(timer);
      this.#call = undefined;
      busy--;
      if (this.#worker) idle.add(this);
      giveBack();
    }
  }

  #start(): Worker {
    const resourceLimits = { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 8 };
    const options = { execArgv: [], workerData: this.login, resourceLimits };
    const worker = new Worker(new URL("./onepassword-worker.js", import.meta.url), options);
    const receive = async (message: Message) => {
      if (this.#worker !== worker) return;
      if ("outcome" in message) this.#call?.settle(message.outcome);
      else worker.postMessage({ id: message.id, answer: await this.#call?.relay(message.request) });
    };
    const stopped = () => {
      if (this.#worker === worker) this.close();
    };
    worker.on("message", (message: Message) => void receive(message).catch(stopped));
    worker.on("error", stopped).on("exit", stopped).unref();
    return worker;
  }

  close(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
    idle.delete(this);
    this.#call?.settle(undefined);
  }
}
