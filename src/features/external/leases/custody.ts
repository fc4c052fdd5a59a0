// A sync's side of the ledger: it records each credential before the Secret gets it.
import { randomBytes } from "node:crypto";
import type { TargetName } from "../../../converge/target.ts";
import type { Context } from "../context.ts";
import type { Generated } from "../generators/generator.ts";
import type { Lease } from "../generators/lease.ts";
import type { OpenGenerator } from "../stores/registry.ts";
import type { Generation, Note } from "../sync/note.ts";
import type { Credential, Ledger } from "./ledger.ts";
import type { LeaseSettings } from "./settings.ts";
import { Survey } from "./survey.ts";
import { endOf, periodOf, replacementTimeOf } from "./timing.ts";

export class Custody {
  /** @param ledger absent if the ExternalSecret asks for neither renewal nor revocation. */
  constructor(
    private readonly context: Context,
    private readonly settings: LeaseSettings,
    private readonly target: TargetName,
    private readonly ledger?: Ledger,
  ) {}

  get hasLedger(): boolean {
    return this.ledger !== undefined;
  }

  /** Runs a generator. Where its credential is recorded, the result has its id. */
  async issue(generator: OpenGenerator, source: string): Promise<Generated & { id?: string }> {
    const { ledger, context } = this;
    const { leases, run } = generator;
    if (!ledger || !leases || context.runtime.preview) return run();
    // Only now can it still be seen what the Secret holds of the credential that is being replaced.
    await new Survey(context, ledger).update();
    ledger.settings = this.settings;

    const { kind, ...target } = this.target;
    const base = { id: randomBytes(6).toString("hex"), generator: leases.kind, source, at: Date.now(), kind, target };
    const record = (lease: Lease) => {
      const known = ledger.find(base.id);
      if (known) known.lease = lease;
      else ledger.credentials.push({ ...base, lease, offered: false, mirrors: [], digests: [] });
    };
    const before = async (lease: Lease) => {
      record(lease);
      await ledger.save();
    };
    try {
      const generated = await run({ before, after: record });
      const credential = ledger.find(base.id);
      if (credential) credential.offered = true;
      await ledger.save();
      return { ...generated, id: base.id };
    } catch (error) {
      // Nobody has the values. If this fails too, the ledger is the second chance.
      const credential = ledger.find(base.id);
      if (credential) await this.#withdraw(ledger, credential).catch(() => undefined);
      throw error;
    }
  }

  /** Whether a credential that has not reached the Secret yet still may. In any other Secret it would seem unused. */
  mayDeliver({ id }: Generation): boolean {
    if (!this.ledger || !id) return true;
    const { kind, target } = this.ledger.find(id) ?? {};
    return kind === this.target.kind && target?.name === this.target.name && target.movedAt === undefined;
  }

  /** A generation with the times that renewals have given it since it was noted. */
  current(generation: Generation): Generation {
    const { isRenewed, ...unrenewed } = generation;
    const credential = this.settings.renew ? this.ledger?.find(generation.id) : undefined;
    if (!credential?.lease.revocable || !credential.lease.credential) return isRenewed ? unrenewed : generation;
    const { lease, at, lost } = credential;
    if (lost) return { ...generation, renewAt: 0, isLost: true };
    const ends = { expires: endOf(lease), lifetime: periodOf(lease) };
    return { ...generation, ...ends, renewAt: replacementTimeOf(lease, at), isRenewed: true };
  }

  /** The same for a whole note, with the replaced credentials that are yet to be revoked. */
  restate({ generated, unrevoked: _stale, ...note }: Note): Note {
    const isOwed = ({ id, offered, lease }: Credential) =>
      this.settings.revoke && offered && lease.revocable && !generated?.some((generation) => generation.id === id);
    const unrevoked = this.ledger?.credentials.filter(isOwed).map(({ id }) => id) ?? [];
    const restated = ({ isRevocable: _earlier, ...generation }: Generation): Generation => {
      const isRevocable = this.settings.revoke && this.ledger?.find(generation.id)?.lease.revocable;
      return { ...this.current(generation), ...(isRevocable && { isRevocable }) };
    };
    return {
      ...note,
      ...(generated && { generated: generated.map(restated) }),
      ...(unrevoked.length > 0 && { unrevoked }),
    };
  }

  async #withdraw(ledger: Ledger, credential: Credential): Promise<void> {
    credential.offered = false;
    try {
      await this.context.sources.issuerOf(credential.generator).then(({ revoke }) => revoke(credential.lease));
      ledger.forget(credential);
    } finally {
      await ledger.save();
    }
  }
}
