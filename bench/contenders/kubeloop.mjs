// The process host that `kubeloop run` starts, with default settings.
import { setTimeout as sleep } from "node:timers/promises";
import "@kubernetes/client-node";
import { pino } from "pino";
import { configure } from "../../dist/functions/configure.js";
import { startHost } from "../../dist/functions/process-host.js";
import { readSettings, runtimeSettings } from "../../dist/functions/settings.js";
import { defineController, defineOperator, defineResource } from "../../dist/operator/index.js";
import { config, wantedStatus, whenTold, wrote } from "./protocol.mjs";
import { WIDGET } from "./widget.mjs";

const controller = defineController({
  name: "widget",
  for: defineResource(WIDGET),
  filter: { namespace: config.namespace },
  async reconcile(widget, ctx) {
    const status = wantedStatus(widget);
    if (!status) return;
    if (config.workMs) await sleep(config.workMs);
    else await ctx.status({ tag: status.tag });
    wrote();
  },
});
const definition = defineOperator({ name: "bench", controllers: [controller] });

whenTold(async () => {
  const settings = readSettings(runtimeSettings, config.runtime, {});
  const operator = configure(
    { name: "bench", definitions: [definition], codeDigest: "" },
    settings,
    {},
    {},
  );
  await startHost(operator, settings, pino({ level: "warn" }, process.stderr), {});
});
