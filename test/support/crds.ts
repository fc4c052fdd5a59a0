import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { output, sealwright } from "./run.ts";

export type Crds = "ours" | "upstream" | "none";

const SOPS_CRD = "isindir.github.com_sopssecrets.yaml";

export const parseYaml = (text: string) =>
  parseAllDocuments(text)
    .map((document) => document.toJS({ maxAliasCount: -1 }))
    .filter(Boolean);

/** @param features by default, those that are not opt-in. */
export async function readCrds(crds: Crds, features: string[] = []) {
  if (crds === "none") return [];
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
