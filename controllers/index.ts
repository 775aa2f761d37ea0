import type { OperatorDefinition } from "../operator/index.ts";

/**
 * The built-ins, by folder. Each takes over another operator's resources, so each is off, and not
 * even loaded, until it is named.
 */
export const BUILT_INS: Readonly<Record<string, () => Promise<{ default: OperatorDefinition }>>> = {
  "app-configuration": () => import("./app-configuration/index.ts"),
  policy: () => import("./policy/index.ts"),
  registrar: () => import("./registrar/index.ts"),
  sdewan: () => import("./sdewan/index.ts"),
  "vpc-resources": () => import("./vpc-resources/index.ts"),
};
