#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };

/** Each command is loaded only when it is named, which keeps the short ones quick to start. */
const commands = new Map<string, () => Promise<{ command: () => Command }>>([]);

const program = new Command("sealwright").description(manifest.description).version(manifest.version);
const named = commands.get(process.argv[2] ?? "");
for (const load of named ? [named] : commands.values()) program.addCommand((await load()).command());
await program.parseAsync();
