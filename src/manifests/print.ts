import { Document, visit } from "yaml";

export type Format = "yaml" | "json";

// kubectl takes some of these for line ends and refuses the rest, and the library would write them as they are.
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

const escape = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const toJson = (value: unknown, indent?: string): string => escape(JSON.stringify(value, undefined, indent));

/** YAML that both kubectl and a YAML 1.2 reader read back as `value`. Long lines are not folded. */
export function toYaml(value: unknown, { blocks = true } = {}): string {
  const document = new Document(value, { version: "1.1", compat: "core", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== "string") return;
      const fitsBlock = blocks && /^\S[^\t\r]*\S\n?$/.test(node.value);
      const numberLike =
        /^[-+]?[\d.][\w.+-]*$/.test(node.value) && !Number.isNaN(Number(node.value.replace(/^[-+]|_/g, "")));
      if (numberLike || node.value.search(UNPRINTABLE) >= 0 || (node.value.includes("\n") && !fitsBlock)) {
        node.type = "QUOTE_DOUBLE";
      }
    },
  });
  return escape(document.toString({ lineWidth: 0, indentSeq: false, doubleQuotedAsJSON: true, directives: false }));
}

/** Objects as separate documents, in the form that kubeseal writes. */
export const printDocuments = (objects: unknown[], format: Format): string =>
  objects.map((object) => (format === "yaml" ? `---\n${toYaml(object)}` : `${toJson(object, "  ")}\n`)).join("");
