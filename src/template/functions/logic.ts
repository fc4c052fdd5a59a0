// Defaults, tests on types, and failing on purpose.
import { Fault } from "../error.ts";
import { deepEqual, isTrue, kindOf, typeOf } from "../values.ts";
import { bool, fn, shallow, string, value, variadic, type Functions } from "./signature.ts";

export const logicFunctions: Functions = {
  default: shallow(variadic([value], value, (fallback, [given]) => (isTrue(given) ? given : fallback))),
  empty: shallow(fn([value], (given) => !isTrue(given))),
  coalesce: shallow(variadic([], value, (values) => values.find(isTrue))),
  all: shallow(variadic([], value, (values) => values.every(isTrue))),
  any: shallow(variadic([], value, (values) => values.some(isTrue))),
  ternary: shallow(fn([value, value, bool], (yes, no, condition) => (condition ? yes : no))),
  deepEqual: fn([value, value], deepEqual),
  typeOf: shallow(fn([value], typeOf)),
  typeIs: shallow(fn([string, value], (type, given) => type === typeOf(given))),
  typeIsLike: shallow(fn([string, value], (type, given) => [type, `*${type}`].includes(typeOf(given)))),
  kindOf: shallow(fn([value], kindOf)),
  kindIs: shallow(fn([string, value], (kind, given) => kind === kindOf(given))),
  fail: fn([string], () => {
    throw new Fault("the template stopped here on purpose; its message is withheld, since it could hold a secret");
  }),
};
