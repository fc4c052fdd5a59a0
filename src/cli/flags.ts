import { Command, InvalidArgumentError, Option, type ParseOptionsResult } from "commander";

/** A flag that is also read from `SEALED_SECRETS_<FLAG>`, as kubeseal's are. */
export class EnvOption extends Option {}

const TRUE = ["1", "t", "T", "true", "TRUE", "True"];
const FALSE = ["0", "f", "F", "false", "FALSE", "False"];

/** A command that also takes flags as Go programs do, `--raw=true` and `-o=yaml`, so that scripts carry over. */
export class GoStyleCommand extends Command {
  override createCommand(name?: string): Command {
    return new GoStyleCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const fromEnvironment = this.options.flatMap((option) => {
      const value = process.env[`SEALED_SECRETS_${option.name().toUpperCase().replaceAll("-", "_")}`];
      return option instanceof EnvOption && value ? [`--${option.name()}=${value}`] : [];
    });
    return super.parseOptions(this.#normalize([...fromEnvironment, ...args]));
  }

  #normalize(args: string[]): string[] {
    const switches = new Set<string>();
    const rest: string[] = [];
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] ?? "";
      if (arg === "--") return [...switches, ...rest, ...args.slice(index)];
      const [, flag, value] = /^(--?[\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
      const option = this.options.find(({ long, short }) => flag !== undefined && [long, short].includes(flag));
      const long = `--${option?.name() ?? ""}`;
      if (!option) rest.push(arg);
      else if (option.required) rest.push(long, ...(value === undefined ? args.slice(++index, index + 1) : [value]));
      else if (value === undefined || TRUE.includes(value)) switches.add(long);
      else if (FALSE.includes(value)) switches.delete(long);
      else this.error(`error: option '${long}' takes true or false`);
    }
    return [...switches, ...rest];
  }
}

/** Parses a flag that may be given many times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Parses a flag that may be given many times, or once with commas. */
export const commaSeparated = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(",")];

/** Parses one of a few words, in any case. An empty one, as from an unset shell variable, leaves the default. */
export function oneOf(option: Option, words: readonly string[]): Option {
  return option.choices(words).argParser((value: string, earlier: string | undefined) => {
    if (value === "") return earlier ?? "";
    if (words.includes(value.toLowerCase())) return value.toLowerCase();
    throw new InvalidArgumentError(`Allowed choices are ${words.join(", ")}.`);
  });
}

/** Parses a list of such words, into the spelling that `words` has. The flag may be repeated. */
export function someOf(option: Option, words: readonly string[]): Option {
  return option.choices(words).argParser((list: string, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...list.split(",").map((value) => {
      const word = words.find((each) => each.toLowerCase() === value.trim().toLowerCase());
      if (!word) throw new InvalidArgumentError(`Allowed choices are ${words.join(", ")}.`);
      return word;
    }),
  ]);
}

/** The `-o` of a report. The first format is the default. */
export const outputOption = (...formats: string[]): Option =>
  new Option("-o, --output <format>", "how to print the report").choices(formats).default(formats[0]);
