import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

/** The folder of kubeloop's own package.json. */
export const PACKAGE_ROOT: string = dirname(require.resolve("kubeloop/package.json"));

export const PACKAGE = require("kubeloop/package.json") as {
  version: string;
  files: string[];
  allowScripts: Record<string, boolean>;
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
};

/** A compiled module of ours, by its path in the source. */
export function compiled(path: string): string {
  return join(PACKAGE_ROOT, "dist", path);
}
