import { MIRROR_OF } from "../converge/guard.ts";
import type { Manifest } from "../manifests/manifest.ts";
import { COPIES, resemblesSecret } from "../manifests/secret.ts";
import type { Path } from "../problem.ts";
import { exposureOf, type Exposure } from "./checks/values.ts";
import { error, warning, type Remark } from "./finding.ts";

/** Whether a Secret's value may stand unencrypted in a file. */
export const isHarmless = (key: string, text: string, isBase64 = false): boolean =>
  exposureOf(key, text, isBase64) !== "secret";

function valuesIn(manifest: Manifest, fields: Path[]): { path: Path; exposure: Exposure }[] {
  return fields.flatMap((field) =>
    manifest.keys(field).map((key) => {
      const node = manifest.node([...field, key]);
      const exposure =
        node?.kind === "scalar"
          ? exposureOf(key, node.text, field[0] === "data" && typeof node.value === "string")
          : "secret";
      return { path: [...field, key], exposure };
    }),
  );
}

export function* checkPlaintext(manifest: Manifest): Generator<Remark> {
  const found = (path: Path, message: string): Remark => error("plaintext-secret", path, message);
  if (resemblesSecret(manifest) && !manifest.node(["metadata", "annotations", MIRROR_OF])) {
    const values = valuesIn(manifest, [["data"], ["stringData"]]);
    const [secret, doubtful] = ["secret", "doubtful"].map((level) => values.find(({ exposure }) => exposure === level));
    const cure = "with: sealwright seal -f FILE";
    if (secret) yield found(secret.path, `this Secret's values are not encrypted. Seal it ${cure}`);
    else if (doubtful)
      yield warning("plaintext-secret", doubtful.path, `this value is not encrypted. If it is secret, seal it ${cure}`);
  }

  if (manifest.kind === "SealedSecret" || manifest.kind === "EncryptedSecret") {
    const stray = valuesIn(manifest, [["stringData"], ["spec", "stringData"], ["spec", "template", "stringData"]]).find(
      ({ exposure }) => exposure === "secret",
    );
    if (stray) yield found(stray.path, `stringData in a ${manifest.kind} is neither encrypted nor used. Remove it`);
    for (const metadata of [["metadata"], ["spec", "template", "metadata"]]) {
      for (const path of COPIES.map((name) => [...metadata, "annotations", name])) {
        if (/"kind":\s*"Secret"/.test(manifest.text(path) ?? "")) {
          yield found(path, "this annotation holds a readable copy of the Secret. Remove it, and change the values");
        }
      }
    }
  }
}
