import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { temporaryFolder } from "../../src/sandbox/sandbox.ts";
import { output, sealwright } from "./run.ts";

export type Crds = "ours" | "upstream" | "none";

const KEPT_IN = "SEALWRIGHT_TEST_CRDS";
const SOPS_CRD = "isindir.github.com_sopssecrets.yaml";

export const parseYaml = (text: string) =>
  parseAllDocuments(text)
    .map((document) => document.toJS({ maxAliasCount: -1 }))
    .filter(Boolean);

/** @param features by default, those that are not opt-in. */
export async function readCrds(crds: Crds, features: string[] = []) {
  if (crds === "none") return [];
  // Printing and parsing them takes a second or more, so a test run does each set once.
  const folder = process.env[KEPT_IN];
  if (!folder) return parseCrds(crds, features);
  const file = join(folder, [crds, ...features].join("-"));
  if (!existsSync(file)) {
    const unfinished = join(folder, randomUUID());
    await writeFile(unfinished, JSON.stringify(await parseCrds(crds, features)));
    await rename(unfinished, file);
  }
  return JSON.parse(await readFile(file, "utf8"));
}

/** Resolves to a function that drops them again. */
export async function keepCrds() {
  const { folder, remove } = await temporaryFolder();
  process.env[KEPT_IN] = folder;
  return remove;
}

async function parseCrds(crds: Crds, features: string[]) {
  if (crds === "ours") return parseYaml(await output(sealwright(["crds", `--features=${features.join()}`])));
  const folder = process.env.UPSTREAM_CRDS;
  if (!folder) throw new Error("set UPSTREAM_CRDS to a folder of the replaced tools' CRDs");
  const files = (await readdir(folder)).filter((file) => file.endsWith(".yaml") && file !== SOPS_CRD);
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), "utf8")));
  const theirs = texts.flatMap(parseYaml).filter((object) => object.kind === "CustomResourceDefinition");
  const sops = join(process.env.UPSTREAM_OPT_IN_CRDS ?? folder, SOPS_CRD);
  if (features.includes("sops") && existsSync(sops)) theirs.push(...parseYaml(await readFile(sops, "utf8")));
  // A feature that replaces no tool has only our CRDs.
  const isReplaced = ({ spec }) => theirs.some((crd) => crd.spec.group === spec.group);
  return [...theirs, ...(await readCrds("ours", features)).filter((crd) => !isReplaced(crd))];
}
