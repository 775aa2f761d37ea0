import { parentPort, workerData } from "node:worker_threads";
import { parseYaml } from "./yaml-text.ts";

/** Kubernetes allows 10,000 levels, and the parser counts a few more. */
const MAX_NESTING = 10_010;

// As JSON, because only that can be read without recursion on the other side.
parentPort?.postMessage(JSON.stringify(parseYaml(workerData as string, MAX_NESTING)));
