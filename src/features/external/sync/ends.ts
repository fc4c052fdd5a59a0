// The annotations that say when a Secret's credentials end, and what is left of those that they replaced.
import { isDeepStrictEqual } from "node:util";
import { RESTART_BY, type Content } from "../../../converge/desired.ts";
import { EXPIRES, LIFETIME, UNREVOKED } from "../../../converge/expiry.ts";
import { timestamp } from "../../../kube/objects.ts";
import { writeNote, type Note } from "./note.ts";

/** The content with this note, and with the annotations that follow from it. */
export function noted(content: Content, note: Note): Content {
  const { [UNREVOKED]: _stale, ...annotations } = content.annotations ?? {};
  const [first] = (note.generated ?? [])
    .flatMap(({ expires, lifetime = 0 }) => (expires === undefined ? [] : { expires, lifetime }))
    .sort((a, b) => a.expires - b.expires);
  const ends = first && { [EXPIRES]: timestamp(first.expires), [LIFETIME]: `${Math.round(first.lifetime / 1000)}s` };
  const unrevoked = note.unrevoked && { [UNREVOKED]: note.unrevoked.join() };
  return { ...content, annotations: { ...annotations, ...ends, ...unrevoked }, note: writeNote(note) };
}

/**
 * An earlier deadline stands until it has passed, since Pods may still have the credential that it was set for. After
 * that it goes with the next change of the data, which would otherwise ignore every window.
 * @param deadline for the credentials that this content replaces. Infinity if there are none.
 */
export function withRestartDeadline(content: Content, before: Content | undefined, deadline: number): Content {
  const earlier = Date.parse(before?.annotations?.[RESTART_BY] ?? "");
  const stands = earlier > Date.now() || (earlier > 0 && isDeepStrictEqual(content.data, before?.data));
  const time = Math.min(deadline, stands ? earlier : Infinity);
  return time < Infinity
    ? { ...content, annotations: { [RESTART_BY]: timestamp(time), ...content.annotations } }
    : content;
}
