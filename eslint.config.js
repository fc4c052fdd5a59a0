import { readdirSync } from "node:fs";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

// A folder of src/ imports only those after it in this list. docs/architecture.md says what each is for.
const layers =
  "cli sandbox migrate operator features inspect converge remote template manifests kube formats budget".split(" ");
const features = readdirSync(new URL("src/features", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

/** Matches `import … from`, `export … from` and `import()` of a path that fits the pattern. */
const importOf = (pattern, message) => ({
  selector: `:matches(ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration, ImportExpression)[source.value=/${pattern.replaceAll("/", "\\u002F")}/]`,
  message,
});
const importFrom = (folders, message) => importOf(`^(\\.\\./)+(${folders.join("|")})/`, message);
const upwards = (layer) => importFrom(layers.slice(0, layers.indexOf(layer)), "Imports point down the layers.");
const forbid = (files, ...rules) => ({
  files: [`src/${files}`],
  ignores: ["**/*.test.ts"],
  rules: { "no-restricted-syntax": ["error", ...rules] },
});
const inFeature = (feature) => [
  upwards("features"),
  importFrom(["features", ...features.filter((other) => other !== feature)], "A feature imports no other feature."),
  importOf("^undici$", "Calls that leave the cluster go through src/remote/."),
  { selector: "CallExpression[callee.name='fetch']", message: "Calls that leave the cluster go through src/remote/." },
];
const statusWrite = {
  selector: "MemberExpression[property.name='write'][object.property.name='status']",
  message: "Return the status from report(). runtime.serve writes it.",
};

export default defineConfig(
  { ignores: ["dist", "build", "coverage"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["src/**/*.ts"],
    ignores: ["**/*.test.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    rules: {
      // A cause would carry a parser's or a server's text, which can quote a secret value.
      "preserve-caught-error": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["**/*.js"],
    languageOptions: { globals: { process: "readonly", console: "readonly", URL: "readonly" } },
  },
  {
    files: ["src/cli/**/*.ts"],
    ignores: ["src/cli/terminal.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        { name: "node:util", importNames: ["styleText"], message: "print() removes its codes. Use terminal.ts's." },
      ],
    },
  },
  layers.slice(1).map((layer) => forbid(`${layer}/**/*.ts`, upwards(layer))),
  forbid("problem.ts", importOf("^\\.", "Every layer imports this file, so it imports none.")),
  features.map((feature) => forbid(`features/${feature}/**/*.ts`, ...inFeature(feature), statusWrite)),
  // The Created condition is written before the Secret, so that an interrupted sync can tell what it had begun.
  forbid("features/external/sync/created.ts", ...inFeature("external")),
  // So is a push to a store that keeps no marks, since the status is the only proof of it.
  forbid("features/external/push/ledger.ts", ...inFeature("external")),
  forbid(
    "cli/{check,status,explain,draw}.ts",
    importFrom(
      features.map((feature) => `features/${feature}`),
      "These commands reach a feature through its Inspector.",
    ),
  ),
);
