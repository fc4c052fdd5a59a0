import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { generateKey } from "../../src/features/sealed/new-key.ts";
import { output, run, sealwright } from "../support/index.ts";

const root = mkdtempSync(join(tmpdir(), "cli-"));
afterAll(() => rmSync(root, { recursive: true }));

/** A fresh folder with these files in it, and the program run there. */
export function workspace(files = {}, env = {}) {
  const cwd = mkdtempSync(join(root, "work-"));
  const path = (name) => join(cwd, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
    return path(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  /** `line` is split at spaces. */
  const cli = (line, options = {}) => sealwright(line.split(" "), { cwd, ...options, env: { ...env, ...options.env } });
  return {
    cwd,
    path,
    write,
    bytes: (name) => readFileSync(path(name)),
    read: (name) => readFileSync(path(name), "utf8"),
    cli,
    ok: (line, options) => output(cli(line, options)),
  };
}

/** A throwaway sealing key, as PEM and as files. */
export async function sealingKey(request = {}) {
  const { key, certificate } = await generateKey({ bits: 2048, validForMs: 86_400_000, ...request });
  const { path } = workspace({ "key.pem": key, "cert.pem": certificate });
  return { key, certificate, keyFile: path("key.pem"), certFile: path("cert.pem") };
}

export const decodeData = ({ data = {} }) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]));

/** The Secret that the real kubeseal makes of one SealedSecret. */
export async function openWithKubeseal(input, keyFile) {
  return JSON.parse(await output(run("kubeseal", ["--recovery-unseal", "--recovery-private-key", keyFile], { input })));
}

const crlf = (text) => text.replaceAll("\n", "\r\n");

/** The ways in which editors and shells save a text. */
export const SAVED_AS = {
  "UTF-8": (text) => Buffer.from(text),
  CRLF: (text) => Buffer.from(crlf(text)),
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${crlf(text)}`),
  "UTF-16 from PowerShell": (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  "UTF-16BE with no BOM": (text) => Buffer.from(text, "utf16le").swap16(),
};
