import type { Logger } from "pino";
import { clusterIdentity, missingPermissions } from "../kube/access.ts";
import { Api } from "../kube/api.ts";
import { findCredentials } from "../kube/kubeconfig.ts";
import { SetupError } from "../operator/errors.ts";
import { startAdmission } from "./admission/server.ts";
import { startBridge } from "./bridge/bridge.ts";
import { addEventRoutes } from "./bridge/events.ts";
import type { Installed } from "./configure.ts";
import { addHealthRoutes } from "./health.ts";
import { BODY_LIMIT_BYTES, closeServer, createServer, listen } from "./http.ts";
import { Metrics } from "./metrics.ts";
import { permissionsOf } from "./permissions.ts";
import { monitorRedis } from "./redis-monitor.ts";
import { createShared, type Running } from "./runtime.ts";
import { FUNCTIONS, type FunctionName, type Settings } from "./settings.ts";
import { startWorker, type Worker } from "./worker/worker.ts";

/** Some of the four functions, running in this process. */
export interface Host {
  /** Where the dashboard, `/events`, `/metrics` and the health checks are. */
  url: string;
  /** How `kubeloop status` and the dashboard name this process. */
  instance: string;
  functions: readonly FunctionName[];
  /** True once every function can do its job. */
  ready(): boolean;
  stop(): Promise<void>;
}

function chooseFunctions({ functions, tlsDir, tlsSecret, token }: Settings): FunctionName[] {
  const configured = {
    admission: tlsDir ?? tlsSecret,
    bridge: true,
    worker: true,
    dashboard: token,
  };
  return FUNCTIONS.filter((name) => functions?.includes(name) ?? configured[name]);
}

async function checkPermissions(
  operator: Installed,
  settings: Settings,
  apis: ReadonlyMap<FunctionName, Api>,
): Promise<void> {
  const lines = await Promise.all(
    [...apis].map(async ([name, api]) => {
      const missing = await missingPermissions(
        api,
        permissionsOf(operator, name, settings.tlsDir ? undefined : settings.tlsSecret),
      );
      return missing.map((what) => `  ${name}: ${what}`);
    }),
  );
  if (lines.flat().length === 0) return;
  throw new SetupError(
    [
      "These permissions are missing:",
      ...lines.flat(),
      "Apply the roles that `kubeloop manifests` prints.",
    ].join("\n"),
  );
}

/** Checks the environment, and then starts the functions. If any step fails, all are undone. */
export async function startHost(
  operator: Installed,
  settings: Settings,
  log: Logger,
  env: NodeJS.ProcessEnv,
): Promise<Host> {
  const functions = chooseFunctions(settings);
  const running = new Map<FunctionName | "redis", Running>();
  const undo: (() => Promise<unknown>)[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all([...running.values()].map((fn) => fn.stop()));
    for (const step of undo.splice(0).reverse()) await step();
  };

  try {
    const byContext = new Map<string | undefined, Api>();
    const apis = new Map(
      functions.map((name) => {
        const context = settings.context?.replaceAll("{function}", name);
        const api =
          byContext.get(context) ?? new Api(findCredentials(settings.kubeconfig, context, env));
        byContext.set(context, api);
        undo.push(() => api.close());
        return [name, api];
      }),
    );
    const [identity = ""] = await Promise.all([...byContext.values()].map(clusterIdentity));
    const metrics = new Metrics();
    const shared = createShared({ operator, settings, log, observer: metrics }, identity);
    undo.push(() => shared.store.close());
    // Admission alone must start without Redis: the API server may be waiting on its verdicts.
    const needsRedis = functions.some((name) => name !== "admission");
    await Promise.all([
      checkPermissions(operator, settings, apis),
      needsRedis ? shared.store.check() : shared.store.ready(500).catch(() => {}),
    ]);

    shared.store.logOutages(log);
    if (needsRedis) running.set("redis", monitorRedis(shared));

    const app = createServer(log, BODY_LIMIT_BYTES);
    undo.push(() => closeServer(app, settings.shutdownGrace));
    let worker: Worker | undefined;
    metrics.watch(shared, (controller) => worker?.consumers.get(controller)?.activeCount);
    app.get("/metrics", async (_request, reply) => {
      const { type, text } = await metrics.scrape();
      return reply.type(type).send(text);
    });
    let started = false;
    addHealthRoutes(app, shared, running, () => started);
    if (apis.has("bridge")) addEventRoutes(app, shared);
    if (apis.has("dashboard")) {
      const { addDashboard } = await import("./dashboard/dashboard.ts");
      running.set("dashboard", await addDashboard(app, shared));
    }
    const url = await listen(app, settings.host, settings.port, "--port");

    for (const [name, api] of apis) {
      const runtime = { ...shared, api };
      if (name === "admission") running.set(name, await startAdmission(runtime));
      if (name === "bridge") running.set(name, startBridge(runtime));
      if (name === "worker") {
        worker = await startWorker(runtime);
        running.set(name, worker);
      }
    }
    started = true;
    return {
      url,
      instance: shared.instance,
      functions,
      stop,
      ready: () => [...running.values()].every((fn) => !fn.problem()),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
