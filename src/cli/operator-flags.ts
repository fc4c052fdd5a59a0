// The flags of `run`, which `diff` takes too.
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Flag, Flags } from "../converge/flags.ts";
import { messageOf } from "../formats/text.ts";
import { features } from "../operator/features.ts";
import { flags, OBSOLETE_FLAGS, type Options } from "../operator/flags.ts";
import { UsageError } from "./terminal.ts";

const groups: [title: string, flags: Flags][] = [
  ["Options:", flags],
  ...features.map(({ name, flags: own }): [string, Flags] => [`Options of the ${name} feature:`, own]),
];

const dashed = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export type Environment = (name: string) => string | undefined;
const ownEnvironment: Environment = (name) => process.env[name];

/** The variable that sets a flag, if one is set. Sealed Secrets' prefix works as well as ours. */
export function variableFor(names: string[], environment = ownEnvironment): string | undefined {
  const suffixes = names.map((name) => name.replaceAll("-", "_").toUpperCase());
  return ["SEALWRIGHT_", "SEALED_SECRETS_"]
    .flatMap((prefix) => suffixes.map((suffix) => prefix + suffix))
    .find((name) => environment(name));
}

function fromEnvironment(name: string, flag: Flag<unknown>, environment: Environment): unknown {
  const variable = variableFor(flag.alias ? [name, flag.alias] : [name], environment);
  try {
    return variable ? flag.parse(environment(variable) ?? "") : flag.fallback;
  } catch (error) {
    throw new UsageError(`${variable ?? ""} is invalid. ${messageOf(error)}`);
  }
}

export function optionsOf(given: ReadonlyMap<string, unknown>, environment = ownEnvironment): Options {
  const entries = groups.flatMap(([, group]) => Object.entries(group));
  return Object.fromEntries(
    entries.map(([key, flag]) => [key, given.get(key) ?? fromEnvironment(dashed(key), flag, environment)]),
  ) as Options;
}

/** @param given is filled with the values as they are parsed. */
export function addOperatorFlags(command: Command, given: Map<string, unknown>): Command {
  for (const [title, group] of groups)
    for (const [key, flag] of Object.entries(group)) {
      const parse = (text: string) => {
        try {
          return given.set(key, flag.parse(text, given.get(key))).get(key);
        } catch (error) {
          throw new InvalidArgumentError(messageOf(error));
        }
      };
      const declare = (name: string) => {
        const option = new Option(
          `--${name} ${flag.placeholder ? `<${flag.placeholder}>` : "[true|false]"}`,
          flag.help + (flag.shown ? ` (default: ${flag.shown})` : ""),
        );
        // Commander would print the preset of a switch in the help.
        command.on(`option:${name}`, (value: string | null) => value === null && parse("true"));
        return option.argParser(parse).helpGroup(title);
      };
      command.addOption(declare(dashed(key)));
      if (flag.alias) command.addOption(declare(flag.alias).hideHelp());
    }
  for (const name of OBSOLETE_FLAGS.keys()) {
    command.addOption(new Option(`--${name} [value]`).hideHelp());
    command.on(`option:${name}`, () => given.set(name, true));
  }
  return command;
}
