import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../formats/text.ts";
import { OBSOLETE_FLAGS, type Options } from "../operator/flags.ts";
import { addOperatorFlags, optionsOf, variableFor, type Environment } from "./operator-flags.ts";
import { examples } from "./terminal.ts";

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
  return addOperatorFlags(run, given).action(() => start(given));
}

async function start(given: ReadonlyMap<string, unknown>): Promise<void> {
  // Without a listener, SIGUSR1 opens Node's debugger, and with it every secret in memory.
  process.on("SIGUSR1", () => undefined);
  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());

  const options = optionsOf(given);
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
    if (given.has(name) || variableFor([name])) log.info({}, `--${name} has no effect: ${why}`);
  await runOperator(options, log, stop.signal).catch((error: unknown) => {
    log.error({}, messageOf(error));
    process.exit(1);
  });
  process.exit(0);
}
