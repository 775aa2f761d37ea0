import type { OperatorDefinition } from "kubeloop";
import soak from "./operator.ts";

/** Other code with the same settings, as a new image is. It marks what it reconciles. */
export default {
  ...soak,
  setup: (settings, installation) => soak.setup({ ...settings, release: "next" }, installation),
} satisfies OperatorDefinition;
