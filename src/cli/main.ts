import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { asKubeseal, EXIT, fail, print, printText, programName } from "./terminal.ts";

/** Each command is loaded only when it is named, which keeps the short ones quick to start. */
const commands = new Map<string, () => Promise<{ command: () => Command }>>([
  ["seal", () => import("./seal.ts")],
  ["set", () => import("./set.ts")],
  ["unset", () => import("./unset.ts")],
  ["reseal", () => import("./reseal.ts")],
  ["unseal", () => import("./unseal.ts")],
  ["check", () => import("./check.ts")],
  ["status", () => import("./status.ts")],
  ["explain", () => import("./explain.ts")],
  ["refresh", () => import("./refresh.ts")],
  ["rotate", () => import("./rotate.ts")],
  ["keys", () => import("./keys.ts")],
  ["diff", () => import("./diff.ts")],
  ["migrate", () => import("./migrate.ts")],
  ["run", () => import("./run.ts")],
  ["encrypt", () => import("./encrypt.ts")],
  ["update", () => import("./update.ts")],
  ["crds", () => import("./crds.ts")],
  ["sandbox", () => import("./sandbox.ts")],
  ["completion", () => import("./completion.ts")],
]);

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help for usage and examples.");
  command.configureOutput({ writeOut: printText });
  command.commands.forEach(throwInsteadOfExiting);
}

async function main(args: string[]): Promise<void> {
  const name = programName === "kubectl-sealwright" ? "kubectl sealwright" : "sealwright";
  const program = new Command(name).description(manifest.description).version(manifest.version);
  const named = commands.get(args[0] ?? "");
  for (const load of named ? [named] : commands.values()) program.addCommand((await load()).command());
  throwInsteadOfExiting(program.enablePositionalOptions());
  if (args[0] === "__complete")
    (await import("./completion.ts")).complete(program, args.slice(2)).forEach((word) => print(word));
  else await program.parseAsync(args, { from: "user" });
}

// The reader of a pipe may leave early, as `head` does.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(error);
});

// The bundle runs this as CommonJS, which has no top-level await.
main([...(asKubeseal ? ["seal"] : []), ...process.argv.slice(2)]).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  else fail(error);
  // A connection that is still being tried must not keep a failed command alive.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
});
