import { checkBytes } from "../limits.ts";
import { integerOf, isNil, typeOf, type Value } from "../values.ts";
import { formatValue, show, type Flags } from "./format.ts";
import { splitRunes } from "./runes.ts";

const largestWidth = 1_000_000;

/** As `fmt.Sprint`: a space goes between two operands when neither is a string. */
export function sprint(values: Value[]): string {
  const spaced = (index: number) => index > 0 && [values[index], values[index - 1]].every((v) => typeof v !== "string");
  return values.map((value, index) => (spaced(index) ? " " : "") + show(value)).join("");
}

/** As `fmt.Sprintf`, down to what it prints for a malformed directive. */
export function sprintf(format: string, values: Value[]): string {
  return new Printer(format, values).print();
}

class Printer {
  #out = "";
  #at = 0;
  #next = 0;
  #reordered = false;
  #badIndex = false;

  constructor(
    private readonly format: string,
    private readonly values: Value[],
  ) {}

  print(): string {
    for (;;) {
      this.#out += this.#take(/[^%]*/y);
      if (!this.#take(/%/y)) break;
      this.#directive();
      checkBytes(this.#out.length);
    }
    const extra = this.#reordered ? [] : this.values.slice(this.#next);
    if (extra.length === 0) return this.#out;
    return `${this.#out}%!(EXTRA ${extra.map((v) => (isNil(v) ? "<nil>" : `${typeOf(v)}=${show(v)}`)).join(", ")})`;
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.format)?.[0] ?? "";
    this.#at += text.length;
    return text;
  }

  #directive(): void {
    this.#badIndex = false;
    const marks = this.#take(/[#0+\- ]*/y);
    const [sharp, zero, plus, minus, space] = ["#", "0", "+", "-", " "].map((mark) => marks.includes(mark));
    const flags: Flags = { sharp, zero, plus, minus, space };
    let indexed = this.#width(flags);
    if (this.#take(/\.(?=[^])/y)) {
      this.#badIndex ||= indexed;
      indexed = this.#precision(flags);
    }
    if (!indexed) this.#index();
    const [verb] = splitRunes(this.format.slice(this.#at, this.#at + 4));
    this.#at += verb?.length ?? 0;
    this.#out += verb === undefined ? "%!(NOVERB)" : this.#apply(verb, flags);
  }

  #apply(verb: string, flags: Flags): string {
    if (verb === "%") return "%";
    if (this.#badIndex) return `%!${verb}(BADINDEX)`;
    if (this.#next >= this.values.length) return `%!${verb}(MISSING)`;
    const general = verb === "v" || verb === "w";
    const effective = general ? { ...flags, goSyntax: flags.sharp, sharp: false, plus: false } : flags;
    return formatValue(this.values[this.#next++], verb, effective);
  }

  /** This and `#precision` return whether an index such as `[2]` is left over for the verb. */
  #width(flags: Flags): boolean {
    const indexed = this.#index();
    if (!this.#take(/\*/y)) {
      flags.width = this.#number();
      this.#badIndex ||= indexed && flags.width !== undefined;
      return indexed;
    }
    const width = this.#starred();
    if (width === undefined) this.#out += "%!(BADWIDTH)";
    else Object.assign(flags, width < 0 ? { width: -width, minus: true } : { width });
    return false;
  }

  #precision(flags: Flags): boolean {
    const indexed = this.#index();
    if (!this.#take(/\*/y)) {
      flags.precision = this.#number() ?? 0;
      return indexed;
    }
    const precision = this.#starred();
    if (precision === undefined || precision < 0) this.#out += "%!(BADPREC)";
    else flags.precision = precision;
    return false;
  }

  #number(): number | undefined {
    const digits = this.#take(/\d*/y);
    if (Number(digits.slice(0, -1)) <= largestWidth) return digits ? Number(digits) : undefined;
    this.#at = this.format.length;
    return undefined;
  }

  #starred(): number | undefined {
    if (this.#next >= this.values.length) return undefined;
    const value = Number(integerOf(this.values[this.#next++]));
    return Math.abs(value) <= largestWidth ? value : undefined;
  }

  #index(): boolean {
    if (this.format[this.#at] !== "[") return false;
    this.#reordered = true;
    const end = this.format.length - this.#at < 3 ? -1 : this.format.indexOf("]", this.#at);
    const digits = end < 0 ? "" : this.format.slice(this.#at + 1, end);
    this.#at = Math.max(end, this.#at) + 1;
    const wellFormed = /^\d{1,7}$/.test(digits);
    const position = Number(digits);
    if (wellFormed && position >= 1 && position <= this.values.length) this.#next = position - 1;
    else this.#badIndex = true;
    return wellFormed;
  }
}
