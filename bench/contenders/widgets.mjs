import { defineController, defineOperator, defineResource } from "../../dist/operator/index.js";
import * as z from "zod";

export const Widget = defineResource({
  group: "bench.example.com",
  version: "v1",
  kind: "Widget",
  spec: z.object({ revision: z.int(), settings: z.record(z.string(), z.string()) }),
  status: z.object({ tag: z.string() }),
});

export function widgetOperator(namespace, reconcile) {
  return defineOperator({
    name: "bench",
    controllers: [
      defineController({ name: "widget", for: Widget, filter: { namespace }, reconcile }),
    ],
  });
}
