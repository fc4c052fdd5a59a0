import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import type { Flag, Flags } from "../converge/flags.ts";
import { messageOf } from "../formats/text.ts";
import { features } from "../operator/features.ts";
import { flags, OBSOLETE_FLAGS, type Options } from "../operator/flags.ts";
import { examples, UsageError } from "./terminal.ts";

const groups: [title: string, flags: Flags][] = [
  ["Options:", flags],
  ...features.map(({ name, flags: own }): [string, Flags] => [`Options of the ${name} feature:`, own]),
];

const dashed = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

type Environment = (name: string) => string | undefined;
const ownEnvironment: Environment = (name) => process.env[name];

/** The variable that sets a flag, if one is set. Sealed Secrets' prefix works as well as ours. */
function variableFor(names: string[], environment: Environment): string | undefined {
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

function optionsOf(given: ReadonlyMap<string, unknown>, environment: Environment): Options {
  const entries = groups.flatMap(([, group]) => Object.entries(group));
  return Object.fromEntries(
    entries.map(([key, flag]) => [key, given.get(key) ?? fromEnvironment(dashed(key), flag, environment)]),
  ) as Options;
}

/** The options of an operator that is started with these arguments. Throws for a value that it would refuse. */
export function readOptions(args: string[], environment: Environment = () => undefined): Options {
  const given = new Map<string, unknown>();
  command(given)
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .parseOptions(args);
  return optionsOf(given, environment);
}

export function command(given = new Map<string, unknown>()): Command {
  const run = new Command("run")
    .description("run the operator")
    .version(`controller version: v${manifest.version}`, "--version", "print the version, as Sealed Secrets does")
    .addHelpText(
      "after",
      "\nEach flag is also read from SEALWRIGHT_<FLAG> and SEALED_SECRETS_<FLAG>. POD_NAMESPACE names the operator's namespace.\n" +
        examples(
          "POD_NAMESPACE=kube-system sealwright run",
          "sealwright run --features=sealed,mirror --namespaces=team-a,team-b",
        ),
    );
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
        run.on(`option:${name}`, (value: string | null) => value === null && parse("true"));
        return option.argParser(parse).helpGroup(title);
      };
      run.addOption(declare(dashed(key)));
      if (flag.alias) run.addOption(declare(flag.alias).hideHelp());
    }
  for (const name of OBSOLETE_FLAGS.keys()) {
    run.addOption(new Option(`--${name} [value]`).hideHelp());
    run.on(`option:${name}`, () => given.set(name, true));
  }
  return run.action(() => start(given));
}

async function start(given: ReadonlyMap<string, unknown>): Promise<void> {
  // Without a listener, SIGUSR1 opens Node's debugger, and with it every secret in memory.
  process.on("SIGUSR1", () => undefined);
  // With memory to spare, V8 lets garbage grow to three times the live heap, and a Pod is billed for that peak.
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());

  const options = optionsOf(given, ownEnvironment);
  const [{ createLog }, { runOperator }, { originOf }] = await Promise.all([
    import("../operator/log.ts"),
    import("../operator/operator.ts"),
    import("../converge/errors.ts"),
  ]);
  const log = createLog(options);
  // Node's own report would print the error's message, which can quote a value.
  process.on("uncaughtException", (error) => {
    log.error({ error: error.name, origin: originOf(error) }, "internal error; exiting");
    process.exit(1);
  });
  for (const [name, why] of OBSOLETE_FLAGS)
    if (given.has(name) || variableFor([name], ownEnvironment)) log.info({}, `--${name} has no effect: ${why}`);
  await runOperator(options, log, stop.signal).catch((error: unknown) => {
    log.error({}, messageOf(error));
    process.exit(1);
  });
  process.exit(0);
}
