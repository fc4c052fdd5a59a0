import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { output, ROOT, run, IN_SHELL, sealwright } from "../support/index.ts";
import { decodeData, openWithKubeseal, SAVED_AS, sealingKey, workspace } from "./workspace.ts";

const MANUAL = readFileSync(`${ROOT}docs/cli.md`, "utf8");
const sections = new Map(MANUAL.split(/^## /m).map((text) => [text.split("\n", 1)[0], text]));

const helpOf = (...words) => output(sealwright([...words, "--help"]));
const commandsIn = (help) =>
  Array.from(
    help
      .split("Commands:")[1]
      ?.split("\n\n")[0]
      .matchAll(/^ {2}(?!help)([a-z]+)/gm) ?? [],
    ([, name]) => name,
  );
const flagsInHelp = (help) =>
  Array.from(help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm), ([, ...flags]) => flags).flat();
const flagsInTables = (text) => (text.match(/^\| `-.*? \|/gm) ?? []).flatMap((cell) => cell.match(/-[\w-]+/g));
const distinct = (flags) => [...new Set(flags)].filter((flag) => flag && !["-h", "--help"].includes(flag)).sort();

let commands;
beforeAll(async () => {
  commands = commandsIn(await helpOf());
});

test("the manual lists every command", () => {
  const listed = MANUAL.split("\n## ")[0]
    .match(/^\| \[?`.*? \|/gm)
    .flatMap((cell) => cell.match(/(?<=`)[a-z]+(?=`)/g));
  expect(commands.length).toBeGreaterThan(10);
  expect(listed).toEqual(expect.arrayContaining(commands));
});

test.concurrent.for([...sections.keys()].filter((title) => /^[a-z]+$/.test(title)))(
  "the manual gives exactly the flags of %s, whose help has examples",
  async (name) => {
    const own = await helpOf(name);
    const helps = [own, ...(await Promise.all(commandsIn(own).map((sub) => helpOf(name, sub))))];
    // Another test finds each of the operator's flags on its feature's page.
    const ofOperator = name === "diff" ? flagsInHelp(await helpOf("run")) : [];
    const shared = [...flagsInTables(sections.get("Reaching the cluster")), ...ofOperator];
    expect(distinct(flagsInTables(sections.get(name)))).toEqual(
      distinct(helps.flatMap(flagsInHelp)).filter((flag) => !shared.includes(flag)),
    );
    for (const help of helps) expect(help).toMatch(/\nExamples:\n {2}.*sealwright /);
  },
);

test.concurrent.for(Object.keys(SAVED_AS))(
  "the manual's Secret is sealed, edited and checked when saved as %s",
  async (form) => {
    const key = await sealingKey();
    const secret = /```yaml\n(# secret.yaml\n.*?)```/s.exec(MANUAL)[1];
    const { ok, read, write, bytes } = workspace(
      { "secret.yaml": SAVED_AS[form](secret) },
      { SEALED_SECRETS_CERT: key.certFile },
    );
    await ok("seal -f secret.yaml -w db.yaml");
    expect(decodeData(await openWithKubeseal(read("db.yaml"), key.keyFile))).toEqual({
      password: "correct-horse",
      pin: "012345",
    });
    const saved = SAVED_AS[form](read("db.yaml"));
    write("db.yaml", saved);
    await ok("set db.yaml extra", { input: "x" });
    expect(await ok("check --strict db.yaml")).toBe("");
    await ok("unset db.yaml extra");
    expect(bytes("db.yaml")).toEqual(saved);
  },
);

test.concurrent("bash completes commands, flags and their choices", async () => {
  const script = `
    sealwright() { ${IN_SHELL} "$@"; }
    source <(sealwright completion bash)
    try() { COMP_WORDS=(sealwright "$@"); COMP_CWORD=$#; _sealwright; echo "\${COMPREPLY[*]}"; }
    try uns; try keys re; try seal --from-l; try seal --scope = cl; try check -o ''; try check ''`;
  expect(await output(run("bash", ["-c", script]))).toBe(
    "unset unseal\nrestore renew\n--from-literal\ncluster-wide\ntext json github\n\n",
  );
});

test.concurrent("the pre-commit hook's command fails on a plaintext Secret, in colour only at a terminal", async () => {
  const [{ entry, files }] = parse(readFileSync(`${ROOT}.pre-commit-hooks.yaml`, "utf8"));
  expect("a.yml").toMatch(new RegExp(files));
  const { cwd } = workspace({ "a.yml": "kind: Secret\nstringData: {a: b}\n" });
  const command = `${entry.replace("sealwright", IN_SHELL)} a.yml`;
  const env = { NO_COLOR: undefined, CI: undefined, TERM: "xterm" };
  expect(await run("sh", ["-c", command], { cwd, env })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("a.yml:2: error: "),
  });
  expect((await run("script", ["-qec", command, "/dev/null"], { cwd, env })).stdout).toContain("\u001b[31merror");
});
