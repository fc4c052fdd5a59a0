// Real Go text/template and Sprig, by way of `helm template`.
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { render, TemplateError } from "../../src/template/render.ts";
import { run } from "../support/index.ts";

export const FAILS = "(fails)";
type Data = Map<string, Buffer>;

/** Each template's output as a byte string. One failure fails all of Helm, so it is found by halving. */
export async function renderWithHelm(templates: string[], data: Data): Promise<string[]> {
  const chart = await mkdtemp(join(tmpdir(), "sealwright-oracle-"));
  try {
    await mkdir(join(chart, "templates"));
    await writeFile(join(chart, "Chart.yaml"), "apiVersion: v2\nname: oracle\nversion: 1.0.0\n");
    const pairs = [...data].map(([key, value]) => `"${key}" (b64dec "${value.toString("base64")}")`).join(" ");
    const lines = templates.map(
      (text, i) => `{{ define "case-${i}" }}${text}{{ end }}# {{ include "case-${i}" (dict ${pairs}) | b64enc }}.\n`,
    );
    await writeFile(join(chart, "templates/cases.yaml"), `${lines.join("")}kind: Cases\n`);
    const { code, stdout, stderr } = await run("helm", ["template", chart], { env: { TZ: "UTC" } });
    if (code === 0) return [...stdout.matchAll(/^# (\S*)\.$/gm)].map(([, text]) => atob(text));
    if (!stderr.includes("cases.yaml")) throw new Error(stderr);
    if (templates.length === 1) return [FAILS];
    const half = templates.length >> 1;
    return [
      ...(await renderWithHelm(templates.slice(0, half), data)),
      ...(await renderWithHelm(templates.slice(half), data)),
    ];
  } finally {
    await rm(chart, { recursive: true });
  }
}

export async function renderHere(template: string, data: Data): Promise<string> {
  try {
    const { output } = await render(template, data, { name: "case", dialect: "external", strict: false });
    return output.toString("latin1");
  } catch (error) {
    if (error instanceof TemplateError) return FAILS;
    throw error;
  }
}

/** Where Go disagrees. Each template that fails here costs a Helm process, so only `mostFailures` of them are tried. */
export async function differences(templates: string[], data: Data, mostFailures = Infinity) {
  const cases = [];
  for (const template of templates) cases.push({ template, here: await renderHere(template, data) });
  const failing = cases.filter(({ here }) => here === FAILS).slice(0, mostFailures);
  const batches = [cases.filter(({ here }) => here !== FAILS), ...failing.map((one) => [one])];
  const compared = [];
  for (const batch of batches.filter(({ length }) => length > 0)) {
    const outputs = await renderWithHelm(
      batch.map(({ template }) => template),
      data,
    );
    compared.push(...batch.map((one, index) => ({ ...one, go: outputs[index] })));
  }
  return compared.filter(({ here, go }) => here !== go);
}
