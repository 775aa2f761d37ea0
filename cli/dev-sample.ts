import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Installed } from "../functions/configure.ts";
import type { Manifest } from "../operator/crd.ts";
import { qualifiedName } from "../operator/resource.ts";
import { applyAll } from "./cluster/install.ts";
import type { DevTarget } from "./dev-target.ts";
import { waitFor } from "./wait.ts";

/** Applies a sample, shows what became of it, and returns commands to try on it. */
export async function showSample(
  target: DevTarget,
  operator: Installed,
  manifests: Manifest[],
  signal: AbortSignal,
): Promise<string[]> {
  await applyAll(target.client, manifests);
  for (const controller of operator.controllers) {
    if (controller.type !== "object") continue;
    const { for: kind, owns = [] } = controller;
    const sample = manifests.find((manifest) => manifest.kind === kind.kind);
    if (!sample) continue;
    const { name, namespace = "default" } = sample.metadata;
    const hasStatus = async (): Promise<boolean> =>
      !kind.crd?.status || "status" in ((await target.client.get(kind, { name, namespace })) ?? {});
    // If it does not converge, the lines that the reconciles print say why.
    await waitFor(hasStatus, { timeoutMs: 10_000, signal }).catch(() => {});
    const context =
      typeof target.settings.context === "string" && !target.settings.kubeconfig
        ? [`--context=${target.settings.context}`]
        : [];
    const args = [
      ...context,
      "get",
      [kind, ...owns].map(qualifiedName).join(),
      "--namespace",
      namespace,
    ];
    const { stdout } = await promisify(execFile)(target.kubectl, args, {
      env: { ...process.env, KUBECONFIG: target.kubeconfig },
      signal,
    });
    console.log(`\n${stdout.trimEnd()}`);
    const where = namespace === "default" ? "" : ` -n ${namespace}`;
    const object = `${kind.kind.toLowerCase()}/${name}${where}`;
    // Only kinds that hold nothing which a reconcile could not bring back.
    const spare = owns.find((child) => ["Deployment", "Service", "ConfigMap"].includes(child.kind));
    const repair = spare
      ? [
          `kubectl delete ${spare.plural} -l kubeloop.io/controller=${controller.name}${where}   # and see it come back`,
        ]
      : [];
    return [`kubectl describe ${object}`, `kubectl edit ${object}`, ...repair];
  }
  return [];
}
