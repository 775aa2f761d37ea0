import * as z from "zod";

/** The options for `defineResource`, which the contender takes from the build and the benchmark from source. */
export const WIDGET = {
  group: "bench.example.com",
  version: "v1",
  kind: "Widget",
  spec: z.object({ revision: z.int(), settings: z.record(z.string(), z.string()) }),
  status: z.object({ tag: z.string() }),
};
