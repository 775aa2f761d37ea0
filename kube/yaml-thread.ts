import { parentPort, workerData } from "node:worker_threads";
import { MAX_NESTING } from "../operator/object.ts";
import { parseYaml } from "./yaml-text.ts";

// As JSON, because only that can be read without recursion on the other side.
parentPort?.postMessage(JSON.stringify(parseYaml(workerData as string, MAX_NESTING)));
