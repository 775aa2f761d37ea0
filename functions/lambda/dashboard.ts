import type { Program } from "../configure.ts";
import { addDashboard } from "../dashboard/dashboard.ts";
import { BODY_LIMIT_BYTES, createServer } from "../http.ts";
import { type Handler, lambdaHandler } from "./environment.ts";
import { serve } from "./http.ts";

/** `bundleDir` holds bull-board's files, which do not survive bundling. */
export function createHandler(program: Program, bundleDir: string): Handler {
  return lambdaHandler(program, 3000, async (runtime) => {
    const app = createServer(runtime.log, BODY_LIMIT_BYTES);
    await addDashboard(app, runtime, bundleDir);
    return serve(app, runtime);
  });
}
