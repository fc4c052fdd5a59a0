import { Argument, Command } from "commander";
import { examples, printText } from "./terminal.ts";

// Each script asks the program itself, so completions never fall behind it. With no answer, the shell offers files.
const SCRIPTS = {
  bash: `_sealwright() {
  local IFS=$'\\n'
  COMPREPLY=($(sealwright __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _sealwright sealwright`,
  zsh: `#compdef sealwright
_sealwright() {
  local -a found
  found=(\${(f)"$(sealwright __complete -- "\${(@)words[2,CURRENT]}")"})
  if (( \${#found} )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _sealwright ]]; then _sealwright; else compdef _sealwright sealwright; fi`,
  fish: `function __sealwright
  set -l current (commandline -ct)
  set -l words (commandline -opc)
  set -e words[1]
  sealwright __complete -- $words "$current"
end
complete -c sealwright -a '(__sealwright)'`,
};

export const command = (): Command =>
  new Command("completion")
    .description("print a script that completes commands and flags in your shell")
    .addArgument(new Argument("<shell>", "the shell to print it for").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examples("source <(sealwright completion bash)", "sealwright completion fish | source"))
    .action((shell: keyof typeof SCRIPTS) => printText(`${SCRIPTS[shell]}\n`));

/** What could stand in place of the last of the words typed so far. */
export function complete(program: Command, words: string[]): string[] {
  // bash splits `--scope=strict` into three words.
  const before = words.slice(0, -1).filter((word) => word !== "=");
  const current = words.at(-1)?.replace(/^=$/, "") ?? "";
  const command = before.reduce(
    (parent, word) => parent.commands.find((sub) => sub.name() === word) ?? parent,
    program,
  );
  const help = command.createHelp();
  const awaiting = command.options.find(
    ({ required, long, short }) => required && before.length > 0 && [long, short].includes(before.at(-1)),
  );
  const candidates = (): string[] => {
    if (awaiting) return awaiting.argChoices ?? [];
    if (current.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
    const choices = command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []);
    return [...help.visibleCommands(command).map((sub) => sub.name()), ...choices];
  };
  return candidates().filter((candidate) => candidate.startsWith(current));
}
