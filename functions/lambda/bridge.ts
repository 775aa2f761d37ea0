import { repeat } from "../../kube/timing.ts";
import { isRecord } from "../../operator/object.ts";
import { catchUp } from "../bridge/bridge.ts";
import { addEventRoutes } from "../bridge/events.ts";
import type { Program } from "../configure.ts";
import { BODY_LIMIT_BYTES, createServer } from "../http.ts";
import { type Handler, lambdaHandler } from "./environment.ts";
import { serve } from "./http.ts";
import { waker } from "./wake.ts";

/** Left for giving up the leases. */
const MARGIN_MS = 2000;

/** Serves `POST /events`. Any other event, such as the schedule's, catches the watches up. */
export function createHandler(program: Program): Handler {
  return lambdaHandler(program, 3000, async (runtime) => {
    const app = createServer(runtime.log, BODY_LIMIT_BYTES);
    addEventRoutes(app, runtime);
    const http = await serve(app, runtime);
    return async (event, context) => {
      if (isRecord(event) && "requestContext" in event) return http(event, context);
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), context.getRemainingTimeInMillis() - MARGIN_MS);
      const wake = waker(runtime);
      const waking = repeat(100, over.signal, wake);
      await catchUp(runtime, Math.ceil(runtime.settings.bridgeStay / 1000), over.signal).finally(
        () => {
          clearTimeout(timer);
          over.abort();
        },
      );
      await waking;
      return wake();
    };
  });
}
