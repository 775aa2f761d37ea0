import { describe } from "vitest";
import type { World } from "../world.ts";
import { access, installation } from "./access.ts";
import { content } from "./content.ts";
import { examples } from "./examples.ts";
import { refresh } from "./refresh.ts";
import { targets } from "./targets.ts";

/** Everything that needs a running operator. F1 to F19 are the differences listed in the docs. */
export function describeOperator(world: World) {
  const groups = { examples, content, targets, refresh, access, installation };
  for (const [name, cases] of Object.entries(groups)) describe(name, () => cases(world));
}
