import type { Redis } from "ioredis";
import * as z from "zod";
import { messageOf, SetupError } from "../operator/errors.ts";
import { displayUrl, type RedisTarget, whenReady } from "./connection.ts";

const serverInfo = z.object({
  maxmemory_policy: z.string().default("noeviction"),
  maxmemory: z.coerce.number().default(0),
  used_memory: z.coerce.number().default(0),
  cluster_enabled: z.string().optional(),
  sentinel_masters: z.string().optional(),
  role: z.string().optional(),
  master_replid: z.string().default(""),
});

type ServerInfo = z.output<typeof serverInfo>;

/** The fields of `INFO` that matter here. Managed services block `CONFIG GET`, but not this. */
export async function readInfo(redis: Redis): Promise<ServerInfo> {
  const lines = (await redis.info()).split("\r\n").map((line) => line.split(":", 2));
  return serverInfo.parse(Object.fromEntries(lines));
}

/** What only a person can put right, as the rest of a sentence about Redis. */
export function misconfiguration(info: ServerInfo): string | undefined {
  if (info.cluster_enabled === "1")
    return "is in cluster mode, which kubeloop does not speak: all its keys would share one slot. Use one primary, with Sentinel or a managed endpoint for failover.";
  if (info.sentinel_masters !== undefined)
    return "is a Sentinel. Write its address as redis+sentinel://host:port/master.";
  if (info.role === "slave") return "is a replica, and takes no writes. Use its primary's address.";
  if (info.maxmemory_policy !== "noeviction")
    return `evicts keys (maxmemory-policy ${info.maxmemory_policy}), which would drop work silently. Set maxmemory-policy to noeviction.`;
  return undefined;
}

/** Why a Redis that answers cannot be relied on now, if it cannot. */
export function troubleWith(info: ServerInfo): string | undefined {
  const full = info.maxmemory > 0 && info.used_memory >= info.maxmemory;
  const trouble =
    misconfiguration(info) ??
    (full
      ? "is full (OOM), so nothing runs or reports that it is alive. Raise maxmemory, or empty it."
      : undefined);
  return trouble && `Redis ${trouble}`;
}

/** @throws SetupError if Redis does not answer. */
export async function reach(redis: Redis, target: RedisTarget): Promise<ServerInfo> {
  try {
    await whenReady(redis, 3000);
    return await readInfo(redis);
  } catch (error) {
    const remedy = /CERT|SIGNATURE/.test(String((error as NodeJS.ErrnoException).code))
      ? "Check the host name, and put the PEM of the authority that signed its certificate in KUBELOOP_REDIS_CA"
      : `Check that it runs, and the address${target.url.includes("+sentinel:") ? ", master's name" : ""} and password in KUBELOOP_REDIS_URL`;
    throw new SetupError(
      `Cannot use Redis at ${displayUrl(target)}: ${messageOf(error)}. ${remedy}.`,
    );
  }
}
