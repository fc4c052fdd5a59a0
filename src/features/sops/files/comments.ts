// The comments that a rule such as encrypted_comment_regex looks at.
import type { Node } from "../../../manifests/tree.ts";

/**
 * The comments that stand before an entry or a list item, and the one after it if it is a scalar.
 *
 * @param after where the entry before it ends, or the key that opens its mapping or list.
 * @param start where its key starts, or for an item its dash.
 */
export function commentsOn(text: string, after: number, start: number, value: Node): string[] {
  const column = start - text.lastIndexOf("\n", start - 1) - 1;
  const [rest = "", ...lines] = text.slice(after, start).split("\n");
  // What follows the previous value on its line is that value's. What is indented deeper closes the previous block.
  const own = [...(after === 0 || /^\s*-\s+#/.test(rest) ? [rest] : []), ...lines].flatMap((line) => {
    const [, indent, comment = ""] = /^([ -]*)#(.*)/.exec(line) ?? [];
    return indent !== undefined && indent.length <= column ? comment : [];
  });
  if (value.kind !== "scalar") return own;
  const inline = /(?:[|>][-+\d]*)?[ \t]+#(.*)/y;
  inline.lastIndex = /[|>]/.test(text.charAt(value.start)) ? value.start : value.end;
  return [...own, ...(inline.exec(text)?.slice(1) ?? [])];
}

/** Where the dash of a list item is. In brackets an item has none, and this is its own start. */
export function dashOf(text: string, after: number, item: Node): number {
  const dashes = [...text.slice(after, item.start).matchAll(/(?<=^[ -]*)-(?=\s|$)/gm)];
  return dashes[0] ? after + dashes[0].index : item.start;
}
