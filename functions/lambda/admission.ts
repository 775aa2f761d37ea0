import { ObjectCache } from "../../kube/cache.ts";
import { SetupError } from "../../operator/errors.ts";
import { beforeAnswering } from "../admission/hint-delivery.ts";
import { addAdmissionRoutes, REVIEW_LIMIT_BYTES } from "../admission/routes.ts";
import type { Program } from "../configure.ts";
import { createServer } from "../http.ts";
import { type Handler, lambdaHandler } from "./environment.ts";
import { serve } from "./http.ts";

export function createHandler(program: Program): Handler {
  return lambdaHandler(program, 200, (runtime) => {
    if (runtime.settings.admissionSecrets.length === 0) {
      throw new SetupError(
        "A public admission URL needs a secret. Set KUBELOOP_ADMISSION_SECRETS.",
      );
    }
    const app = createServer(runtime.log, REVIEW_LIMIT_BYTES);
    addAdmissionRoutes(app, runtime, new ObjectCache(runtime.api, false), beforeAnswering(runtime));
    return serve(app, runtime);
  });
}
