import { orElse } from "../limits.ts";
import { List, strings } from "../values.ts";
import { fn, int, lazily, string, withMust, type Functions } from "./signature.ts";

const regex = lazily(async () => (await import("../go/regexp.ts")).Pattern);
const nilStrings = () => new List([], "[]string", true);

export const patternFunctions: Functions = {
  regexMatch: regex([string, string], (Pattern, source, text) =>
    orElse(() => new Pattern(source).find(text, 1).length > 0, false),
  ),
  mustRegexMatch: regex([string, string], (Pattern, source, text) => new Pattern(source).find(text, 1).length > 0),
  regexQuoteMeta: fn([string], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
  ...withMust({
    regexFind: regex(
      [string, string],
      (Pattern, source, text) => new Pattern(source).find(text, 1)[0]?.groups[0] ?? "",
    ),
    regexFindAll: regex([string, string, int], (Pattern, source, text, most) => {
      const matches = new Pattern(source).find(text, most).map(({ start, end }) => text.slice(start, end));
      return matches.length > 0 ? strings(matches) : nilStrings();
    }),
    regexReplaceAll: regex([string, string, string], (Pattern, source, text, template) =>
      new Pattern(source).expand(text, template),
    ),
    regexReplaceAllLiteral: regex([string, string, string], (Pattern, source, text, literal) =>
      new Pattern(source).replace(text, () => literal),
    ),
    regexSplit: regex([string, string, int], (Pattern, source, text, most) => {
      const pattern = new Pattern(source);
      return most === 0 ? nilStrings() : strings(pattern.split(text, most));
    }),
  }),
};
