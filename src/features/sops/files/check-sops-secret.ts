import { error, type Remark } from "../../../inspect/finding.ts";
import type { Manifest } from "../../../manifests/manifest.ts";
import { keyFault } from "../../../manifests/secret.ts";
import { describePath } from "../format/values.ts";
import { SOPS_FIELDS, TEMPLATE_FIELDS } from "../schema.ts";
import { TEMPLATES, VALUE_FIELDS } from "../templates.ts";
import { isSopsSecret } from "./secrets.ts";

/** What sops can write, and a SopsSecret's CRD refuses or drops. */
export function* checkSopsSecret(document: Manifest): Generator<Remark> {
  if (!isSopsSecret(document)) return;
  for (const field of document.keys(["sops"]).filter((name) => !SOPS_FIELDS.includes(name))) {
    const cure = "Encrypt it again with --encrypted-suffix Templates, and no key groups";
    const node = document.node(["sops", field]);
    // Older releases of sops write an empty list for each kind of key that a file does not use.
    if (node?.kind !== "sequence" || node.items.length > 0)
      yield error("invalid", ["sops", field], `a SopsSecret cannot have ${describePath(["sops", field])}. ${cure}`);
  }
  const templates = document.node(TEMPLATES);
  if (templates?.kind !== "sequence" || templates.items.length === 0) {
    yield error("invalid", TEMPLATES, "spec.secretTemplates is missing or empty. Add a template");
    return;
  }
  for (const [index, template] of templates.items.entries()) {
    const path = [...TEMPLATES, index];
    if (template.kind !== "mapping") {
      yield error(
        "invalid",
        path,
        "sops makes a comment between templates an item, which the CRD refuses. Move it into a template",
      );
      continue;
    }
    if (!template.entries.has("name")) yield error("invalid", path, "this template has no name. Add one");
    for (const field of document.keys(path).filter((name) => !TEMPLATE_FIELDS.includes(name)))
      yield error("invalid", [...path, field], `a template has only ${TEMPLATE_FIELDS.join(", ")}`);
    for (const field of VALUE_FIELDS.SopsSecret)
      for (const key of document.keys([...path, field])) {
        const fault = keyFault(key);
        if (fault) yield error("invalid", [...path, field, key], fault);
      }
  }
}
