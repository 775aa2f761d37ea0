import { createHmac, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Logger } from "pino";
import type { Api } from "../kube/api.ts";
import { prefixFor } from "../queue/keys.ts";
import { Store } from "../queue/store.ts";
import type { Installed } from "./configure.ts";
import type { Observer } from "./observer.ts";
import type { Settings } from "./settings.ts";

/** What the functions of one process have in common. */
export interface Shared {
  operator: Installed;
  settings: Settings;
  log: Logger;
  store: Store;
  observer: Observer;
  /** Names this process to a person. */
  instance: string;
  digest(this: void, value: string): string;
}

/** All that a function is handed. Each has its own `api`, and so can have its own identity. */
export interface Runtime extends Shared {
  api: Api;
}

/** A function that has been started. */
export interface Running {
  /** Why it cannot do its job right now, if it cannot. */
  problem(): string | undefined;
  /** False when only a restart would help. */
  alive?(): boolean;
  stop(): Promise<void>;
}

export function createShared(
  parts: Pick<Shared, "operator" | "settings" | "log" | "observer">,
  clusterIdentity: string,
): Shared {
  const { operator, settings } = parts;
  const target = { url: settings.redisUrl, ca: settings.redisCa };
  const store = new Store(target, prefixFor(operator.name, clusterIdentity));
  for (const controller of operator.controllers) {
    if (controller.type === "object") store.queues.kinds.set(controller.name, controller.for.kind);
  }
  const key = settings.digestKey ?? clusterIdentity;
  return {
    ...parts,
    store,
    // The end of a pod's name is what tells it from its siblings.
    instance: `${hostname().slice(-16).replace(/^-/, "")}-${randomBytes(2).toString("hex")}`,
    digest: (value) => createHmac("sha256", key).update(value).digest("hex").slice(0, 32),
  };
}
