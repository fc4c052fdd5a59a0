import { pause } from "./backoff.ts";
import type { Client } from "./client.ts";
import { hasStatus } from "./errors.ts";
import type { Log } from "./log.ts";
import { LEASES, type KubeObject, type ObjectName } from "./objects.ts";

interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface ElectionOptions {
  lease: ObjectName;
  identity: string;
  durationMs: number;
  onChange: (leading: boolean) => void;
}

const POLL_MS = 500;

/** The API server insists on six fraction digits. */
const microTime = (): string => new Date().toISOString().replace("Z", "000Z");

/**
 * Leader election on a Lease. Only this process's monotonic clock is trusted: a rival's Lease has run out when it has
 * not changed for its whole duration, and our own right to write ends a third of the duration before that.
 */
export class Election {
  #held: Lease | undefined;
  #validUntil = 0;
  #announced = false;
  #seen = { version: "", at: 0 };
  #lastFailure = "";
  #expiry: NodeJS.Timeout | undefined;
  #campaign: Promise<void> | undefined;
  readonly #running = new AbortController();

  /** @param client must not be gated on leadership, and should time out well within the Lease's duration. */
  constructor(
    private readonly client: Client,
    private readonly log: Log,
    private readonly options: ElectionOptions,
  ) {}

  get leading(): boolean {
    return performance.now() < this.#validUntil;
  }

  start(): void {
    this.#campaign = this.#run();
  }

  /** Stops, and frees the Lease so that the next leader need not wait for it to run out. */
  async resign(): Promise<void> {
    this.#running.abort();
    await this.#campaign;
    clearTimeout(this.#expiry);
    this.#validUntil = 0;
    if (!this.#held) return;
    const freed = { ...this.#held, spec: { ...this.#held.spec, holderIdentity: "", renewTime: microTime() } };
    await this.client.replace(LEASES, freed).catch((error: unknown) => this.#failed(error));
  }

  async #run(): Promise<void> {
    while (!this.#running.signal.aborted) {
      await this.#attempt().catch((error: unknown) => this.#failed(error));
      this.#announce();
      await pause(this.#held ? this.options.durationMs / 7 : POLL_MS, this.#running.signal);
    }
  }

  async #attempt(): Promise<void> {
    const { lease: name, identity, durationMs } = this.options;
    const current = this.#held ?? (await this.client.get<Lease>(LEASES, name));
    const ours = current?.spec?.holderIdentity === identity;
    if (!ours) this.#validUntil = 0;
    if (!ours && !this.#isFree(current)) return;

    const began = performance.now();
    const transitions = current ? (current.spec?.leaseTransitions ?? 0) + 1 : 0;
    const spec = {
      ...(ours ? current.spec : { acquireTime: microTime(), leaseTransitions: transitions }),
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      renewTime: microTime(),
    };
    // Whatever happens to this write, the next attempt starts from a fresh read unless it succeeds.
    this.#held = undefined;
    this.#held = current
      ? await this.client.replace<Lease>(LEASES, { ...current, spec })
      : await this.client.create<Lease>(LEASES, {
          metadata: { namespace: name.namespace ?? "", name: name.name },
          spec,
        });
    this.#validUntil = began + (durationMs * 2) / 3;
    this.#lastFailure = "";
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.#announce(), this.#validUntil - performance.now() + 5);
  }

  #isFree(lease: Lease | undefined): boolean {
    // A Lease that was deleted under its holder still protects that holder until it would have run out.
    if (!lease) return this.#seen.version === "" || performance.now() - this.#seen.at > this.options.durationMs;
    if (!lease.spec?.holderIdentity) return true;
    const version = lease.metadata.resourceVersion ?? "";
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    return performance.now() - this.#seen.at > (lease.spec.leaseDurationSeconds ?? 0) * 1000;
  }

  #announce(): void {
    if (this.leading !== this.#announced) this.options.onChange((this.#announced = this.leading));
  }

  #failed(error: unknown): void {
    const { message } = error as Error;
    if (hasStatus(error, 409) || message === this.#lastFailure) return;
    this.#lastFailure = message;
    this.log.warn({ lease: this.options.lease.name }, `leader election: ${message}`);
  }
}
