// Decides whether a PushSecret's generator runs again.
import { isDeepStrictEqual } from "node:util";
import { forceSyncOf } from "../api/annotations.ts";
import type { Context } from "../context.ts";
import { idOf } from "../stores/registry.ts";
import type { Named } from "../support.ts";
import { renewalOf } from "../sync/schedule.ts";
import type { Values } from "../values/keys.ts";
import type { Delivery, Source } from "./deliveries.ts";
import { continuing, sourceOf, type GeneratedPush } from "./generated.ts";
import type { PushContext } from "./memory.ts";
import { applyTemplate, keysReadByTemplates } from "./source.ts";

/** Runs the generator for a rotation, or when the stores lack its values. Otherwise the stored values are used. */
export async function generatedPush(
  context: Context,
  push: PushContext,
  generator: Named,
  stores: readonly Named[],
  deliveriesOf: (source: Source) => Promise<Delivery[]>,
): Promise<GeneratedPush> {
  const { sources } = context;
  const { job, object, spec, session, memory, schedule } = push;
  const { run, issuer, independentKeys } = await sources.generator(job, generator, job.namespace);
  const id = [idOf(generator), issuer].join();
  const replaces = spec.updatePolicy === "Replace";
  const render = (values: Values) => applyTemplate(context, job, spec, sourceOf(values));
  if (memory.pending?.generator !== id || (memory.pending.expires ?? Infinity) <= Date.now())
    memory.pending = undefined;
  const generate = async (): Promise<GeneratedPush> => {
    if (!memory.pending) {
      const made = await run();
      const renewAt = replaces ? renewalOf(made) : Infinity;
      memory.pending = { ...made, generator: id, renewAt };
    }
    return { deliveries: await deliveriesOf(await render(memory.pending.values)), replace: true };
  };

  const mayBeForced = schedule.policy !== "once" || memory.failure === "GeneratedValueUnknown";
  const forced = mayBeForced && ![memory.answered, ""].includes(forceSyncOf(object));
  const moved = (memory.issuer ??= issuer) !== issuer;
  const switched = moved || (memory.spec && !isDeepStrictEqual(memory.spec.selector, spec.selector));
  memory.nextIssuer = issuer;
  let places = session.pushed.filter(({ store }) => sources.find(job, store, job.namespace));
  // A store that is gone may have been renamed, so the declared places are searched as for a first push.
  const isFirst = places.length === 0;
  if (!replaces) memory.renewAt = Infinity;
  if (replaces && (schedule.due === "interval" || forced || switched || memory.renewAt <= Date.now()))
    return generate();
  if (memory.pending && !isFirst) return generate();

  // A recreated PushSecret keeps the values of the one before it, except credentials, whose end it cannot know.
  if (isFirst && (replaces || spec.dataTo)) {
    const plan = await generate();
    if (replaces && memory.pending?.renewAt !== Infinity) return plan;
    places = plan.deliveries;
  } else if (isFirst) places = stores.flatMap((store) => (spec.data ?? []).map((entry) => ({ store, entry })));
  const fill = independentKeys ? async () => (await run()).values : undefined;
  const previous = session.pushed.length === 0 || !object.status?.syncedResourceVersion ? spec : memory.spec;
  const reads = await keysReadByTemplates(context, job, spec);
  const kept = await continuing({ session, spec, previous, fill, reads, render, deliveriesOf }, places);
  if (!kept) return generate();
  memory.pending = undefined;
  return kept;
}
