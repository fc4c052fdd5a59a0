// Semantic versions under Sprig's rules, which differ from npm's on commas, "!=", short versions and pre-releases.
import { Fault } from "../error.ts";
import { Sized, Struct, type Func } from "../values.ts";
import { fn, string, struct, type Functions } from "./signature.ts";

const longestText = 512;
const label = "[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*";
const suffixes = `(?:-(${label}))?(?:\\+(${label}))?`;
const versionSyntax = new RegExp(`^v?(\\d+(?:\\.\\d+){0,2})${suffixes}$`);
const wildVersion = `v?((?:\\d+|[xX*])(?:\\.(?:\\d+|[xX*])){0,2})${suffixes}`;
const termSyntax = new RegExp(`\\s*(!=|>=|=>|<=|=<|~>|[=<>~^]?)\\s*${wildVersion}(?:\\s*,(?=\\s*\\S)|\\s+|$)`, "gy");

const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);
const isNumeric = (part: string) => /^\d+$/.test(part);

function comparePrereleases(a: string, b: string): number {
  if (!a || !b) return order(!a, !b);
  const [left, right] = [a.split("."), b.split(".")];
  for (const [index, x] of left.entries()) {
    const y = right[index];
    if (y === undefined) return 1;
    if (x === y) continue;
    return isNumeric(x) && isNumeric(y)
      ? order(BigInt(x), BigInt(y))
      : order(isNumeric(y), isNumeric(x)) || order(x, y);
  }
  return order(left.length, right.length);
}

class Version extends Struct {
  readonly numbers: [bigint, bigint, bigint];
  readonly prerelease: string;
  readonly metadata: string;

  /** Sprig hands out a pointer; the `Inc…` methods return a value. */
  constructor(
    readonly original: string,
    readonly type = "*semver.Version",
  ) {
    super();
    const [, core, prerelease = "", metadata = ""] = versionSyntax.exec(original.slice(0, longestText + 1)) ?? [];
    const [major, minor = 0n, patch = 0n] = core?.split(".").map(BigInt) ?? [];
    const padded = prerelease.split(".").some((part) => /^0\d+$/.test(part));
    if (major === undefined || padded || original.length > longestText || (major | minor | patch) >> 64n) {
      throw new Fault("the text is not a semantic version");
    }
    this.numbers = [major, minor, patch];
    this.prerelease = prerelease;
    this.metadata = metadata;
  }

  text(): string {
    return this.numbers.join(".") + (this.prerelease && `-${this.prerelease}`) + (this.metadata && `+${this.metadata}`);
  }

  plain(): string {
    return this.text();
  }

  /** Compares the first `count` numbers alone. */
  compareNumbers(other: Version, count: number): number {
    return this.numbers.slice(0, count).reduce((result, n, i) => result || order(n, other.numbers[i] ?? 0n), 0);
  }

  compare(other: Version): number {
    return this.compareNumbers(other, 3) || comparePrereleases(this.prerelease, other.prerelease);
  }

  members(): ReadonlyMap<string, Func> {
    const [major, minor, patch] = this.numbers;
    const other = struct("*semver.Version", Version);
    const next = (...numbers: bigint[]) =>
      fn([], () => new Version((this.original.startsWith("v") ? "v" : "") + numbers.join("."), "semver.Version"));
    return new Map(
      Object.entries({
        Major: fn([], () => new Sized("uint64", major)),
        Minor: fn([], () => new Sized("uint64", minor)),
        Patch: fn([], () => new Sized("uint64", patch)),
        Prerelease: fn([], () => this.prerelease),
        Metadata: fn([], () => this.metadata),
        Original: fn([], () => this.original),
        String: fn([], () => this.text()),
        Compare: fn([other], (that) => BigInt(this.compare(that))),
        Equal: fn([other], (that) => this.compare(that) === 0),
        LessThan: fn([other], (that) => this.compare(that) < 0),
        GreaterThan: fn([other], (that) => this.compare(that) > 0),
        IncMajor: next(major + 1n, 0n, 0n),
        IncMinor: next(major, minor + 1n, 0n),
        IncPatch: next(major, minor, this.prerelease ? patch : patch + 1n),
      }),
    );
  }
}

interface Term {
  operator: string;
  bound: Version;
  /** How many numbers stand before the first wildcard. */
  given: number;
}

function parseTerms(text: string): Term[] {
  const ranged = text.replace(/(\S+)\s+-\s+(\S+)/g, ">=$1 <=$2");
  const matches = [...ranged.matchAll(termSyntax)];
  if (!ranged || matches.map(([whole]) => whole).join("") !== ranged) throw new Fault("the constraint is malformed");
  return matches.map(([, operator = "", core = "", prerelease]) => {
    const parts = [...core.split("."), "*"];
    const given = parts.findIndex((part) => !isNumeric(part));
    const bound = new Version((parts.slice(0, given).join(".") || "0") + (prerelease ? `-${prerelease}` : ""));
    return { operator, bound, given };
  });
}

function holds({ operator, bound, given }: Term, version: Version): boolean {
  const exact = version.compare(bound);
  const shares = (count: number) => version.compareNumbers(bound, count) === 0;
  const [major, minor, patch] = bound.numbers;
  const anyVersion = (major | minor | patch) === 0n && given % 3 === 0;
  const tilde = exact >= 0 && (anyVersion || shares(given === 1 ? 1 : 2));
  switch (operator) {
    case "!=":
      if (given === 2 && shares(2)) return version.prerelease !== bound.prerelease;
      return given === 1 ? !shares(1) : exact !== 0;
    case ">":
      return (given % 3 === 0 ? exact : version.compareNumbers(bound, given)) > 0;
    case "<":
      return exact < 0;
    case ">=":
    case "=>":
      return exact >= 0;
    case "<=":
    case "=<":
      return (given === 3 ? exact : version.compareNumbers(bound, given || 2)) <= 0;
    case "~":
    case "~>":
      return tilde;
    case "^":
      return exact >= 0 && shares(major > 0n || given === 1 ? 1 : minor > 0n || given === 2 ? 2 : 3);
    default:
      return given === 3 ? exact === 0 : tilde;
  }
}

function satisfies(constraint: string, text: string): boolean {
  if (constraint.length > longestText) throw new Fault("the constraint is too long");
  const alternatives = constraint.split("||").map(parseTerms);
  const version = new Version(text);
  return alternatives.some((terms) => {
    // A pre-release counts only where the constraint names one.
    const considered = !version.prerelease || terms.some(({ bound }) => bound.prerelease);
    return considered && terms.every((term) => holds(term, version));
  });
}

export const versionFunctions: Functions = {
  semver: fn([string], (text) => new Version(text)),
  semverCompare: fn([string, string], satisfies),
};
