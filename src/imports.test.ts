import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const root = dirname(fileURLToPath(import.meta.url));
const sources = readdirSync(root, { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file));

/** Types and `import()` count too. */
const importsOf = (file) =>
  ts
    .preProcessFile(readFileSync(join(root, file), "utf8"))
    .importedFiles.map(({ fileName }) => fileName)
    .filter((name) => /^\..*\.ts$/.test(name))
    .map((name) => join(dirname(file), name));

test("no files import each other in a circle", () => {
  const cleared = new Set();
  function visit(file, path) {
    expect(path, "a circle of imports").not.toContain(file);
    if (cleared.has(file)) return;
    for (const imported of importsOf(file)) visit(imported, [...path, file]);
    cleared.add(file);
  }
  for (const file of sources) visit(file, []);
  expect(cleared.size).toBeGreaterThan(100);
});
