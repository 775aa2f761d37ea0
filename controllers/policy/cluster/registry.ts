import { randomUUID } from "node:crypto";
import * as z from "zod";
import {
  allow,
  anyChange,
  type Controller,
  CustomResourceDefinition,
  defineKeyedController,
  groupVersionOf,
  keyOf,
  MutatingWebhookConfiguration,
  type Resource,
  requeueAfter,
  ValidatingWebhookConfiguration,
  watch,
} from "../../../operator/index.ts";
import { kindsMatched, servedKinds, webhookRules } from "./coverage.ts";
import { FOLLOWED } from "./following.ts";
import { addressOf, CLUSTER, NAMES } from "./keys.ts";
import { DOCUMENT_KINDS } from "./kinds.ts";
import { LANES, observed, reported, triggered } from "./lanes.ts";
import { type Library, REVISION, versionOf } from "./library.ts";
import { controllerNameOf, REGISTERED } from "./readiness.ts";
import { settingName } from "./settings.ts";

const memory = z.object({
  /** Digests of the policies that every object has been queued for, and of the CRDs last seen. */
  policies: z.string(),
  crds: z.string(),
  /** The kinds that generate rules have made us watch, and since when. */
  followed: z.string(),
  followedAt: z.number(),
});

/** How long a new watch may take to begin. What comes and goes before that is never seen by it. */
const SETTLING_MS = 30_000;

/** Keeps the webhook rules and the watches to what the policies use, and rescans when they change. */
export function registryController(library: Library): Controller {
  const { access } = library;
  return defineKeyedController({
    name: NAMES.registry,
    keys: [CLUSTER],
    state: memory,
    // Aggregated APIs come and go with no CRD to tell of it.
    resyncEvery: "10m",
    backoff: { max: "10s" },
    watches: [
      CustomResourceDefinition,
      ValidatingWebhookConfiguration,
      MutatingWebhookConfiguration,
    ].map((kind: Resource) => watch(kind, { when: anyChange, map: () => CLUSTER })),
    rbac: DOCUMENT_KINDS.map((kind) => allow(kind, ["list"])),
    async reconcile(_, ctx) {
      const earlier = await ctx.state.get();
      const definitions = await ctx.client.listMetadata(CustomResourceDefinition);
      const crds = ctx.digest(definitions.map(({ metadata }) => metadata.resourceVersion).join());
      const documents = await library.documents(ctx.client);
      const rules = library.setOf(documents).policies.flatMap((policy) => policy.rules);
      const served = await servedKinds(ctx.client, rules, await ctx.client.discover());
      for (const { name, decides, observes } of LANES) {
        const own = rules.filter((rule) => decides(rule) || (observes && observed(rule)));
        await ctx.setWebhookRules(name, webhookRules(own, served));
      }

      const versions = documents.map((document) => ctx.digest(versionOf(document)));
      const digest = ctx.digest(versions.toSorted().join());
      const changed = earlier?.policies !== digest;
      if (changed) await ctx.shared(REVISION).set(randomUUID());

      const followed = async (
        controller: string,
        named: readonly { apiVersion: string; kind: string }[] = [],
      ): Promise<Resource[]> => {
        const keys = (await ctx.shared(FOLLOWED, controller).get()) ?? [];
        const kinds = [...keys.map(addressOf), ...named].flatMap(({ apiVersion, kind: name }) => {
          const { group } = groupVersionOf(apiVersion);
          return (
            served.find((one) => one.group === group && [one.kind, one.plural].includes(name)) ?? []
          );
        });
        return [...new Set(kinds)];
      };
      const watched = {
        [NAMES.report]: kindsMatched(rules.filter(reported), served),
        [NAMES.trigger]: kindsMatched(rules.filter(triggered), served),
        [NAMES.generated]: await followed(
          NAMES.generated,
          rules.flatMap(({ lifecycle }) => (lifecycle?.synchronize ? lifecycle.writes : [])),
        ),
        [NAMES.source]: await followed(NAMES.source),
      };
      for (const [controller, kinds] of Object.entries(watched)) {
        await ctx.watchKinds(
          controller,
          kinds.filter((kind) => access.may("read", kind)),
        );
      }
      const following = [NAMES.generated, NAMES.source]
        .flatMap((name) => watched[name].map(settingName))
        .join();
      const followedAt = earlier?.followed === following ? earlier.followedAt : Date.now();
      const ageMs = Date.now() - followedAt;
      const settling = following !== "" && ageMs < SETTLING_MS;
      if (changed) await ctx.resync(NAMES.report);
      if (changed || settling)
        await Promise.all([ctx.resync(NAMES.trigger), ctx.resync(NAMES.generated)]);

      const registered = ctx.shared(REGISTERED);
      const before = new Set(await registered.get());
      if (changed) await registered.set(versions);
      for (const [index, { apiVersion, kind, metadata }] of documents.entries())
        if (!before.has(versions[index] ?? ""))
          await ctx.enqueue(
            controllerNameOf({ ...groupVersionOf(apiVersion), kind }),
            keyOf(metadata),
          );
      await ctx.state.set({ policies: digest, crds, followed: following, followedAt });
      if (settling) return requeueAfter(Math.max(ageMs, 1000));
      // Discovery lists a new CRD's kind a moment after the CRD's last change.
      if (earlier?.crds !== crds) return requeueAfter("3s");
    },
  });
}
