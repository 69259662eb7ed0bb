// For all JavaScript in the repository, so eslint is run from its root.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", ".tools/", "python/graphcam/firmware/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.nodeBuiltin } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
