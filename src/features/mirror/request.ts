import type { Claim, Content, Origin } from "../../converge/desired.ts";
import { EXPIRES } from "../../converge/expiry.ts";
import type { LiveState, WriteRequest } from "../../converge/request.ts";
import { describe, resourceOf, type Target, type TargetName } from "../../converge/target.ts";
import { keyOf, type ObjectMeta } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import {
  AUTO_REFLECTS,
  linkOf,
  REFLECTED_AT,
  REFLECTED_VERSION,
  REFLECTS,
  sameLink,
  type Link,
} from "./annotations.ts";
import { copyOf } from "./copy.ts";
import { INHERITED, isInherited, typeObstacle } from "./placeholder.ts";

export const MIRROR_WRITER = "Mirror";

export const writerFor = ({ name }: TargetName): string => `${MIRROR_WRITER}/${name}`;

export function nameTaken(target: TargetName): Problem {
  const cure = "Delete it, or leave that namespace out.";
  return new Problem(
    "NameTaken",
    `${describe(target)} already exists in namespace "${target.namespace}" and is not a mirror of this source, so it is left alone. ${cure}`,
  );
}

/** An existing object may be written only if it has the `reflects` annotation. */
function claimFor(target: TargetName, link: Link, live: Target | undefined): Claim {
  if (live && (!sameLink(linkOf(live.metadata), link) || live.type?.startsWith("helm.sh"))) throw nameTaken(target);
  return {
    hold: "sole",
    own: false,
    create: link.automatic,
    adopt: true,
    besideController: true,
    removeForeignKeys: true,
  };
}

/** The request that marks an automatic mirror as hand-made, and leaves its data as it is. */
export function handOver(target: TargetName, link: Link, origin: Origin): WriteRequest {
  return {
    target,
    origin,
    writer: writerFor(target),
    inputs: "hand over",
    fresh: true,
    signer: "unsigned",
    claim: (live) => ({ ...claimFor(target, link, live), create: false }),
    resolve: ({ live, previous }) =>
      Promise.resolve(live ? { ...previous?.content, data: live.data, type: undefined } : "keep"),
    marks: () => ({ [AUTO_REFLECTS]: "False" }),
  };
}

export interface MirrorRequest {
  target: TargetName;
  link: Link;
  source: ObjectMeta;
  allowLabels: boolean;
  /** The source with its data, once it has been checked that this very version may be mirrored here. */
  read: () => Promise<Target | undefined>;
  /** Told whether the mirror keeps a wrong type, and why. */
  onType: (obstacle: string | undefined) => void;
}

/** The Writer's request for one mirror. */
export function writeRequestFor({ target, link, source, allowLabels, read, onType }: MirrorRequest): WriteRequest {
  const marks: Record<string, string> = link.automatic
    ? { [REFLECTS]: keyOf(source), [AUTO_REFLECTS]: "True" }
    : { [AUTO_REFLECTS]: "False" };
  const resolve = async (state: LiveState): Promise<Content | "keep"> => {
    const body = await read();
    if (!body || body.type?.startsWith("helm.sh")) return "keep";
    marks[REFLECTED_VERSION] = body.metadata.resourceVersion ?? "";
    const { live } = state;
    const copy = copyOf(body, allowLabels);
    const obstacle =
      live && copy.type !== undefined && copy.type !== live.type ? typeObstacle(live, copy.type, state) : undefined;
    onType(obstacle);
    return { ...copy, type: obstacle ? undefined : copy.type, note: isInherited(state) ? INHERITED : undefined };
  };
  return {
    target,
    origin: { resource: resourceOf(target.kind), object: { metadata: source } },
    writer: writerFor(target),
    inputs: `${keyOf(source)} ${source.resourceVersion ?? ""} ${String(link.automatic)}`,
    signer: "unsigned",
    claim: (live) => claimFor(target, link, live),
    // Each renewal of a lease gives its Secret a new version, which the mirror notes.
    keepsDataTime: source.annotations?.[EXPIRES] !== undefined,
    resolve,
    marks: () => marks,
    stamps: { [REFLECTED_AT]: new Date().toISOString().replace("Z", "+00:00") },
  };
}
