import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// `npm test` leaves out the suites that are slow or need data from outside the project.
const suite = process.env.SUITE;

export default defineConfig({
  resolve: {
    alias: {
      "kubeloop/testing": source("cli/testing.ts"),
      kubeloop: source("operator/index.ts"),
    },
  },
  test: {
    include: [suite ? `test/**/*.${suite}.ts` : "test/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    // One file of the faults mostly waits.
    maxWorkers: suite === "faults" ? 3 : 2,
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
