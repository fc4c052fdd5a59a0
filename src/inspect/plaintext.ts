import { MIRROR_OF } from "../converge/guard.ts";
import type { Manifest } from "../manifests/manifest.ts";
import { COPIES, resemblesSecret } from "../manifests/secret.ts";
import type { Path } from "../problem.ts";
import { error, type Remark } from "./finding.ts";

const PUBLIC_KEYS = ["ca.crt", "tls.crt"];
/** SOPS ciphertext, or a reference that Flux, envsubst or Argo CD's Vault plugin fills in. */
const STAND_IN = /^(ENC\[.*\]|\$\{[^}]+\}|<path:[^>]+>)$/s;
/** What a typed mirror's placeholder is given to be valid: nothing, `{}` or `{"auths":{}}`. */
const EMPTY = /^(|\{\}|e30=|e30K|\{\s*"auths":\s*\{\}\s*\}|eyJhdXRocyI6e319)$/;

/** Whether a Secret's value may stand unencrypted in a file. */
export const isHarmless = (key: string, text: string | undefined): boolean =>
  PUBLIC_KEYS.includes(key) || (text !== undefined && [EMPTY, STAND_IN].some((form) => form.test(text.trim())));

function readableValues(manifest: Manifest, fields: Path[]): Path[] {
  return fields.flatMap((field) =>
    manifest.keys(field).flatMap((key) => {
      const node = manifest.node([...field, key]);
      return isHarmless(key, node?.kind === "scalar" ? node.text : undefined) ? [] : [[...field, key]];
    }),
  );
}

export function* checkPlaintext(manifest: Manifest): Generator<Remark> {
  const found = (path: Path, message: string): Remark => error("plaintext-secret", path, message);
  if (resemblesSecret(manifest) && !manifest.node(["metadata", "annotations", MIRROR_OF])) {
    const [first] = readableValues(manifest, [["data"], ["stringData"]]);
    if (first) yield found(first, "this Secret's values are not encrypted. Seal it with: sealwright seal -f FILE");
  }

  if (manifest.kind === "SealedSecret" || manifest.kind === "EncryptedSecret") {
    const [stray] = readableValues(manifest, [
      ["stringData"],
      ["spec", "stringData"],
      ["spec", "template", "stringData"],
    ]);
    if (stray) yield found(stray, `stringData in a ${manifest.kind} is neither encrypted nor used. Remove it`);
    for (const metadata of [["metadata"], ["spec", "template", "metadata"]]) {
      for (const path of COPIES.map((name) => [...metadata, "annotations", name])) {
        if (/"kind":\s*"Secret"/.test(manifest.text(path) ?? "")) {
          yield found(path, "this annotation holds a readable copy of the Secret. Remove it, and change the values");
        }
      }
    }
  }

  const generators = manifest.node(["secretGenerator"]);
  for (const index of generators?.kind === "sequence" ? generators.items.keys() : []) {
    const path = ["secretGenerator", index, "literals"];
    const literals = manifest.node(path);
    const isReadable = (text: string): boolean =>
      ![EMPTY, STAND_IN].some((form) => form.test(text.replace(/^[^=]*=/, "")));
    if (
      literals?.kind === "sequence" &&
      literals.items.some((item) => item.kind === "scalar" && isReadable(item.text))
    ) {
      yield found(path, "these literals are not encrypted. Make a SealedSecret with: sealwright seal --from-literal");
    }
  }
}
