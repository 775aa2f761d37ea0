import * as z from "zod";
import type { Program } from "../configure.ts";
import { addDashboard } from "../dashboard/dashboard.ts";
import { BODY_LIMIT_BYTES, createServer } from "../http.ts";
import { type Handler, lambdaHandler } from "./environment.ts";
import { serve } from "./http.ts";

const gatewayEvent = z.object({ rawPath: z.string() });

/** `bundleDir` holds bull-board's files, which do not survive bundling. */
export function createHandler(program: Program, bundleDir: string): Handler {
  return lambdaHandler(program, 3000, async (runtime) => {
    const start = async (board: false | { uiBasePath: string }): Promise<Handler> => {
      const app = createServer(runtime.log, BODY_LIMIT_BYTES);
      await addDashboard(app, runtime, board);
      return serve(app, runtime);
    };
    // bull-board is a third of the cold start, and most visits never open it.
    const pages = await start(false);
    let whole: Promise<Handler> | undefined;
    return async (event, context) => {
      if (gatewayEvent.parse(event).rawPath.includes("/queues"))
        whole ??= start({ uiBasePath: bundleDir });
      return ((await whole) ?? pages)(event, context);
    };
  });
}
