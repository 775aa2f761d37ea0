import { startHost } from "../functions/process-host.ts";
import { runtimeSettings, variableOf } from "../functions/settings.ts";
import { pause } from "../kube/timing.ts";
import { messageOf } from "../operator/errors.ts";
import { type Flags, type Loaded, load } from "./load.ts";
import { createLogger } from "./logger.ts";
import { stopSignal, untilAborted } from "./signals.ts";

function strayVariables({ program }: Loaded): string[] {
  const known = [
    ...[...Object.keys(runtimeSettings.shape), "dashboardUrl"].map((name) => variableOf(name)),
    ...program.definitions.flatMap(({ name, settings }) =>
      Object.keys(settings?.shape ?? {}).map((setting) => variableOf(setting, name)),
    ),
  ];
  return Object.keys(process.env).filter(
    (name) => name.startsWith("KUBELOOP_") && !known.includes(name),
  );
}

/** `kubeloop run`: serves functions until it is told to stop. */
export async function run(file: string | undefined, flags: Flags): Promise<void> {
  const stopping = stopSignal();
  process.setSourceMapsEnabled(file !== undefined);
  const loaded = await load(file, flags);
  const { operator, settings } = loaded;
  const log = await createLogger(settings);
  // One reconcile's forgotten `await` must not take every other key down with it.
  process.on("unhandledRejection", (error) =>
    log.error(`A promise was rejected and nothing awaited it: ${messageOf(error)}`),
  );
  for (const name of strayVariables(loaded))
    log.warn(`${name} is not a setting, and is ignored. See \`kubeloop run --help\`.`);

  const host = await startHost(operator, settings, log, process.env);
  if (
    operator.webhooks.length > 0 &&
    !settings.functions &&
    !host.functions.includes("admission")
  ) {
    log.warn(
      "The operator's webhooks are not served here, because neither --tls-dir nor --tls-secret is set",
    );
  }
  while (!host.ready() && !stopping.aborted) await pause(20, stopping);
  if (!stopping.aborted) {
    log.info(
      `${operator.name} is running ${host.functions.join(", ")} at ${host.url}, as ${host.instance}`,
    );
    process.send?.({ url: host.url });
  }
  await untilAborted(stopping);
  log.info("Stopping");
  await host.stop();
}
