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
}

export class Owners {
  readonly #bySecret = new Map<string, Owner[]>();

  claim(manifest: Manifest, claim: Claim, role: Role): Finding | undefined {
    const [written = "", own = ""] = ["namespace", "name"].map((field) => manifest.text(["metadata", field]));
    const { kind = "Secret", namespace = role.namespace ?? written, name, path } = claim;
    const { batch } = role;
    const target = `${kind} "${namespace && `${namespace}/`}${name}"`;
    if (!name || isUnknown(target + own)) return undefined;
    const [file, line] = [manifest.source.name, manifest.line(path)];
    const owner = { object: `${manifest.kind} "${own}"`, place: `${file}:${line}`, batch };
    const earlier = this.#bySecret.get(target) ?? [];
    this.#bySecret.set(target, [...earlier, owner]);

    // One object twice is the same object for two clusters.
    const rivals = earlier.filter(({ object }) => object !== owner.object);
    const beside = rivals.find((other) => other.batch === batch);
    const rival = beside ?? (namespace ? rivals[0] : undefined);
    if (!rival) return undefined;
    const cure = beside ? "Remove one, or use another name" : "In one cluster, only the first is served";
    const message = `${target} is also owned by ${rival.object} (${rival.place}). ${cure}`;
    return { file, line, severity: beside ? "error" : "warning", rule: "conflict", message };
  }
}
