// Two objects that each want one Secret for themselves. The operator serves the first and refuses the second.
import type { Manifest } from "../../manifests/manifest.ts";
import type { Finding } from "../finding.ts";
import type { Claim } from "../inspector.ts";
import type { Role } from "./kustomizations.ts";
import { isUnknown } from "./variables.ts";

export const claimOfOwnName = (manifest: Manifest): Claim => {
  const path = ["metadata", "name"];
  return { name: manifest.text(path) ?? "", path };
};

interface Owner {
  object: string;
  place: string;
  batch: string;
  /** The namespaces as they are written. */
  stated: readonly string[];
  /** Those in which it should arrive. A later step of kustomize may still move or rename it. */
  likely: readonly string[];
  isClusterWide: boolean;
}

const sharedBy = (one: readonly string[], other: readonly string[]) => one.find((each) => other.includes(each));

/** The namespace in which two owners of one name would meet, and whether they are sure to. */
function meetingOf(a: Owner, b: Owner): { namespace: string; isSure: boolean } | undefined {
  // One object twice is the same object for two clusters.
  if (a.object === b.object) return undefined;
  const [stated, isBeside] = [sharedBy(a.stated, b.stated), a.batch === b.batch];
  if (stated !== undefined && (stated || isBeside))
    return { namespace: stated, isSure: isBeside && !a.isClusterWide && !b.isClusterWide };
  const likely = isBeside ? sharedBy(a.likely, b.likely) : undefined;
  return likely === undefined ? undefined : { namespace: likely, isSure: false };
}

export class Owners {
  readonly #byName = new Map<string, Owner[]>();

  claim(manifest: Manifest, { kind = "Secret", namespaces, name, path }: Claim, role: Role): Finding | undefined {
    const [written = "", own = ""] = ["namespace", "name"].map((field) => manifest.text(["metadata", field]));
    if (!name || isUnknown(written + name + own)) return undefined;
    const [file, line] = [manifest.source.name, manifest.line(path)];
    const owner = {
      object: `${manifest.kind} "${own}"`,
      place: `${file}:${line}`,
      batch: role.batch,
      stated: namespaces ?? [written],
      likely: namespaces ?? [role.namespace ?? written],
      isClusterWide: namespaces !== undefined,
    };
    const earlier = this.#byName.get(`${kind}/${name}`) ?? [];
    const meetings = earlier.flatMap((rival) => {
      const meeting = meetingOf(owner, rival);
      return meeting ? { ...meeting, rival } : [];
    });
    earlier.push(owner);
    this.#byName.set(`${kind}/${name}`, earlier);

    const meeting = meetings.find(({ isSure }) => isSure) ?? meetings[0];
    if (!meeting) return undefined;
    const { namespace, isSure, rival } = meeting;
    const cure = isSure ? "Remove one, or use another name" : "In one cluster, only the first is served";
    const message = `${kind} "${namespace && `${namespace}/`}${name}" is also owned by ${rival.object} (${rival.place}). ${cure}`;
    return { file, line, severity: isSure ? "error" : "warning", rule: "conflict", message };
  }
}
