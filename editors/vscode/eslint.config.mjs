import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import ts from "typescript-eslint";

/** @type {(files: string, ...group: string[]) => import("eslint").Linter.Config} */
const neverImports = (files, ...group) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns: [{ group }] }] },
});

export default defineConfig(
  { ignores: ["dist", "out"] },
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      // The compiler checks names, in the scripts too.
      "no-undef": "off",
      "@typescript-eslint/no-floating-promises": [
        "error",
        {
          allowForKnownSafeCalls: [
            { from: "package", package: "node:test", name: ["test", "suite", "describe", "it"] },
          ],
        },
      ],
      "@typescript-eslint/no-misused-promises": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from recordings and targets must stay text.",
        })),
      ],
    },
  },
  {
    files: ["src/**"],
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts"] })],
    },
    // A circle of types makes the code as hard to follow as a circle of values.
    rules: { "import-x/no-cycle": ["error", { includeTypes: true, ignoreExternal: true }] },
  },
  { files: ["src/shared/protocol.ts"], rules: { "@typescript-eslint/no-empty-object-type": "off" } },
  neverImports("src/host/**", "**/webview/**"),
  neverImports("src/webview/**", "**/host/*", "vscode", "node:*"),
  neverImports("src/shared/**", "../**", "vscode", "node:*"),
);
