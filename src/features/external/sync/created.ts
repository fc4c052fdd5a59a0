import { condition, conditionOf, type Condition } from "../../../converge/status.ts";
import type { Cache } from "../../../kube/cache.ts";
import { createAnnotation } from "../api/annotations.ts";
import { EXTERNAL_SECRETS, type Declared } from "../api/resources.ts";
import type { Context } from "../context.ts";
import type { Note } from "./note.ts";

const SUCCESS = condition("Created", true, "Success", "a missing value was created in the store");
const CREATING = condition("Created", false, "Creating", "a missing value is being created in the store");
const EXISTS = condition("Created", true, "Exists", "every value is in the store");

/** The `Created` condition through one sync. External Secrets Operator's CRD refuses it, so there it is told in Events. */
export class Created {
  readonly asked: boolean;
  #condition: Condition | undefined;
  #made: string[] = [];
  /** An earlier sync set out to write a value, and did not live to say how that went. */
  #interrupted: boolean;

  constructor(
    private readonly context: Context,
    private readonly cache: Cache<Declared>,
    private readonly object: Declared,
  ) {
    this.asked = createAnnotation(object) !== undefined;
    this.#condition = this.asked ? conditionOf(object, "Created") : undefined;
    this.#interrupted = ["Creating", "Recreating"].includes(this.#condition?.reason ?? "");
  }

  get conditions(): Condition[] {
    const { type, status, reason, message } = this.#condition ?? {};
    return type && status ? [{ type, status, reason, message }] : [];
  }

  made(labels: readonly string[]): void {
    this.#made.push(...labels);
    this.#condition = SUCCESS;
    for (const label of labels) this.#event("normal", "Success", `${label}: the value was created in the store.`);
  }

  /** Reported before the write. After a crash, nothing else would show that we made the value. */
  async creating(): Promise<void> {
    this.#interrupted = false;
    if (this.#condition && this.#condition.reason !== "Exists") return;
    if (!(await this.context.runtime.status.keepsCondition(EXTERNAL_SECRETS, "Created"))) return;
    this.#condition = CREATING;
    await this.#show();
  }

  async recreating(message: string): Promise<void> {
    this.#event("warning", "Recreating", message);
    this.#condition = condition("Created", false, "Recreating", message);
    await this.#show();
  }

  fail(reason: string, message: string): void {
    this.#condition = condition("Created", false, reason, message);
    this.#event("warning", reason, message);
  }

  /** Every value has been read. Returns whether we made one, now or at an earlier sync. */
  settle(earlier: Note): boolean {
    const made =
      this.#made.length > 0 ||
      this.#interrupted ||
      (this.#condition ? this.#condition.reason === "Success" : earlier.made === true);
    const news = this.#condition ? this.#condition.reason !== "Exists" : !earlier.origins;
    if (!made && news) this.#event("normal", "Exists", EXISTS.message ?? "");
    this.#condition = made ? SUCCESS : EXISTS;
    return made;
  }

  /** Brings the condition back when the status has lost it, or the CRD has only now come to keep it. */
  recall({ origins, made }: Note): void {
    if (this.asked && origins) this.#condition ??= made ? SUCCESS : EXISTS;
  }

  /** Writes the condition in the middle of a sync. `Ready` and `observedGeneration` stay until the sync has ended. */
  #show(): Promise<void> {
    const ready = conditionOf(this.object);
    const conditions = ready ? [ready, ...this.conditions] : this.conditions;
    return this.context.runtime.status.write(this.cache, this.object, { conditions });
  }

  #event(type: "normal" | "warning", reason: string, message: string): void {
    this.context.runtime.events[type](EXTERNAL_SECRETS, this.object, reason, message);
  }
}
