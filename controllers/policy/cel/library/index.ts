import type { Overload } from "../overloads.ts";
import { CORE } from "./core.ts";
import { KUBERNETES } from "./kubernetes.ts";
import { LISTS } from "./lists.ts";
import { MATH } from "./math.ts";
import { NETWORK } from "./network.ts";
import { STRINGS } from "./strings.ts";
import { TIME } from "./time.ts";

/** CEL's own functions, its extensions, and those that Kubernetes adds. */
export const STANDARD: readonly Overload[] = [
  CORE,
  STRINGS,
  LISTS,
  MATH,
  TIME,
  NETWORK,
  KUBERNETES,
].flat();
