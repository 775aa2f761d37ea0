/** Polls every CNF pod's status into one CNFStatus. */
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import {
  allow,
  type Context,
  type Controller,
  defineKeyedController,
  defineState,
  ignoreNotFound,
  isRecord,
  mapConcurrently,
  messageOf,
  Pod,
  requeueAfter,
  timestamp,
} from "../../operator/index.ts";
import { CNF_ACCESS, type CnfPod, findCnf } from "./cnf.ts";
import { COLLECTIONS } from "./collections.ts";
import type { Dialer } from "./dialer.ts";
import { CNF_CONTROLLER, cnfKey, PURPOSE } from "./keys.ts";
import { CNFStatus, type PodReport } from "./kinds.ts";
import type { Module, Session } from "./session.ts";
import type { Settings } from "./settings.ts";

/**
 * By pod UID: asks the CNF's own run to restart IPsec, so that it cannot overlap a write. If this is
 * lost, the next poll asks again.
 */
const IPSEC_RESTART = defineState("sdewan-ipsec-restart", z.boolean(), {
  expireAfter: "5m",
});

/** Whether a poll has asked for a restart of IPsec on this pod. It never throws. */
export async function takeRestartRequest(ctx: Context, pod: CnfPod): Promise<boolean> {
  const request = ctx.shared(IPSEC_RESTART, pod.metadata.uid);
  try {
    if (!(await request.get())) return false;
    await request.set(undefined);
    return true;
  } catch {
    return false;
  }
}

const NAME = "cnf-status";
const NOT_AVAILABLE = "Not Available";
/** Shared out among the pods, to stay well below the size of object that etcd takes. */
const MAX_TOTAL_LENGTH = 512 * 1024;

/** The modules as JSON with no key in it. One that is too long is left out, so the rest still parse. */
function render(modules: Module[], session: Session, maxLength: number): string {
  const scrub = (field: string, value: unknown): unknown => {
    if (/key|psk|secret|password|cert/i.test(field)) return "[redacted]";
    return typeof value === "string" ? session.redact(value) : value;
  };
  const parts = modules.map(({ name, status }) => {
    const text = JSON.stringify({ name, status }, scrub);
    if (text.length <= maxLength / modules.length) return text;
    return JSON.stringify({ name: name.slice(0, 32), status: "(too long)" }, scrub);
  });
  const all = `[${parts.join(",")}]`;
  return all.length <= maxLength ? all : NOT_AVAILABLE;
}

export function statusController(settings: Settings, dialer: Dialer): Controller {
  const ref = { namespace: settings.statusNamespace, name: NAME };

  async function poll(ctx: Context, pod: CnfPod, maxLength: number): Promise<string> {
    const session = await dialer.open(ctx, pod);
    try {
      // Shows the session which keys to look for in the status.
      await session.list(COLLECTIONS.remotes);
      const modules = await session.status();
      const ipsec = modules?.find(({ name }) => name === "ipsec")?.status;
      if (isRecord(ipsec) && ipsec.InitConnection === "fail") {
        await ctx.shared(IPSEC_RESTART, pod.metadata.uid).set(true);
        await ctx.enqueue(CNF_CONTROLLER, cnfKey(settings, pod.metadata));
      }
      return modules ? render(modules, session, maxLength) : NOT_AVAILABLE;
    } finally {
      await session.close();
    }
  }

  async function survey(ctx: Context): Promise<PodReport[]> {
    const pods = await ctx.client.list(Pod, { labels: PURPOSE });
    const keys = new Set(pods.map(({ metadata }) => cnfKey(settings, metadata)));
    const cnfs = await mapConcurrently(keys, (key) => findCnf(ctx.client, key));
    const members = new Set(cnfs.flatMap((cnf) => cnf.pods.map(({ metadata }) => metadata.uid)));
    return mapConcurrently(pods, async (pod) => {
      const { name, namespace, labels, uid } = pod.metadata;
      const polled = members.has(uid) ? poll(ctx, pod, MAX_TOTAL_LENGTH / members.size) : undefined;
      const status = await polled?.catch((error: unknown) =>
        ctx.log.debug(`Pod ${namespace}/${name} gave no status: ${messageOf(error)}`),
      );
      return {
        name,
        namespace,
        node: pod.spec?.nodeName ?? "",
        purpose: labels?.[PURPOSE],
        ip: pod.status?.podIP ?? "",
        status: status ?? NOT_AVAILABLE,
      };
    });
  }

  return defineKeyedController({
    name: "sdewan-status",
    keys: [NAME],
    rbac: [
      ...CNF_ACCESS,
      allow(CNFStatus, ["get", "create"]),
      allow(CNFStatus, ["patch"], { subresource: "status" }),
    ],
    backoff: { base: "1s", max: settings.pollEvery },
    async reconcile(_key, ctx) {
      const information = await survey(ctx);
      const report =
        (await ctx.client.get(CNFStatus, ref)) ??
        (await ctx.client.create(CNFStatus, { metadata: ref, spec: {} }).catch(ignoreNotFound));
      if (!report)
        ctx.log.debug(`There is no CNFStatus until the namespace ${ref.namespace} exists`);
      if (report && !isDeepStrictEqual(report.status?.information, information)) {
        const applied = { appliedGeneration: report.metadata.generation, appliedTime: timestamp() };
        await ctx.client.updateStatus(CNFStatus, report, { ...applied, information });
      }
      return requeueAfter(settings.pollEvery);
    },
  });
}
