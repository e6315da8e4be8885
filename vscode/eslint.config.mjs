import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({ ignores: ["dist", "out"] }, js.configs.recommended, typescript.configs.strict, {
  files: ["**/*.ts"],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Terminals speak in control characters.
    "no-control-regex": "off",
    "@typescript-eslint/no-unused-vars": ["error", { ignoreUsingDeclarations: true }],
    "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    "@typescript-eslint/no-floating-promises": [
      "error",
      { checkThenables: true, allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
    ],
  },
});
