// Installs and builds a checkout. It is plain JavaScript because it runs before either has happened.
import { execFileSync } from "node:child_process";
import { chmodSync, statSync } from "node:fs";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command, ...args) => execFileSync(command, args, { stdio: ["ignore", 2, 2] });

try {
  const stale = modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json");
  if (stale && !process.argv.includes("--build-only")) {
    console.error("Installing packages...");
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
  }
  run(process.execPath, "node_modules/typescript/bin/tsc");
  chmodSync("dist/cli/main.js", 0o755);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
