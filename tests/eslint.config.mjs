// `./dev lint` runs ESLint from the top folder with this file, so the patterns start there.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build*/", "clients/js/build/", "clients/js/dist/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023, globals: globals.nodeBuiltin },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 120 }],
      "max-lines": ["error", 399],
      "no-duplicate-imports": "error",
      "no-else-return": "error",
      "no-shadow": "error",
      "no-throw-literal": "error",
      "no-unused-expressions": "error",
      "no-var": "error",
      "object-shorthand": "error",
      "prefer-const": "error",
    },
  },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.{ts,tsx}"] })),
  { files: ["**/*.{ts,tsx}"], languageOptions: { parserOptions: { projectService: true } } },
  {
    files: ["clients/examples/three/*.js", "tests/e2e/sdk-{browser,examples}.test.mjs",
      "tests/e2e/editor-*.test.mjs", "tests/e2e/editor/*.mjs"],
    languageOptions: { globals: globals.browser },
  },
];
