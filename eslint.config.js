import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

// Imports point down this list.
const layers = ["cli", "sandbox", "operator", "features", "converge", "template", "manifests", "kube"];
const features = ["sealed", "encrypted", "mirror", "external"];

const forbid = (folder, names, message) => ({
  files: [`src/${folder}/**/*.ts`],
  ignores: ["**/*.test.ts"],
  rules: { "no-restricted-imports": ["error", { patterns: [{ regex: `^(\\.\\./)+(${names.join("|")})/`, message }] }] },
});

export default defineConfig(
  { ignores: ["dist", "coverage"] },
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
  layers.slice(1).map((layer, index) => forbid(layer, layers.slice(0, index + 1), "Imports point down the layers.")),
  features.map((feature) =>
    forbid(
      `features/${feature}`,
      [...layers.slice(0, layers.indexOf("features") + 1), ...features.filter((other) => other !== feature)],
      "A feature imports neither another feature nor a layer above it.",
    ),
  ),
);
