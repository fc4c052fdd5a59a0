import { InvalidArgumentError, Option } from "commander";
import { parseSelector } from "../kube/selector.ts";

/** kubectl's `-l`. An empty one is refused, since an unset shell variable must not select everything. */
export const selectorOption = (description: string): Option =>
  new Option("-l, --selector <labels>", description).argParser((text) => {
    const requirements = parseSelector(text);
    if (!requirements?.length) throw new InvalidArgumentError("Give a selector such as team=shop,tier!=test.");
    return requirements;
  });
