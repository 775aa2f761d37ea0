import { BUILT_INS } from "../../controllers/index.ts";
import { configure, type Installed } from "../../functions/configure.ts";
import { permissionsOf } from "../../functions/permissions.ts";
import { FUNCTIONS, runtimeSettings } from "../../functions/settings.ts";
import { crdOf } from "../../operator/crd.ts";
import type { OperatorDefinition } from "../../operator/operator.ts";
import { kedaScaling } from "./add-ons.ts";
import { kustomization, toYaml } from "./files.ts";
import { inCluster } from "./installation.ts";
import { rolesOf } from "./rbac.ts";
import { webhookConfigurations } from "./webhooks.ts";

const COMPONENT = { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component" };

function installed(...definitions: OperatorDefinition[]): Installed {
  return configure(
    { name: "kubeloop", definitions, codeDigest: "" },
    runtimeSettings.parse({}),
    {},
    {},
  );
}

function patchOf(components: string, operation: object): object {
  return {
    target: { kind: "Deployment", labelSelector: `app.kubernetes.io/component in (${components})` },
    patch: toYaml([[operation]]),
  };
}

/** All that one built-in adds to the base. It only ever adds, so any set of components can be combined. */
function componentOf(name: string, operator: Installed, base: Installed): Record<string, string> {
  const rbac = FUNCTIONS.flatMap((fn) => {
    const common = permissionsOf(base, fn).map((rule) => JSON.stringify(rule));
    const permissions = permissionsOf(operator, fn).filter(
      (rule) => !common.includes(JSON.stringify(rule)),
    );
    return rolesOf(operator, fn, { name: `${operator.name}-${name}-${fn}`, permissions });
  });
  const webhooks = webhookConfigurations(operator, {}).filter(
    (manifest) => (manifest.webhooks as unknown[]).length > 0,
  );
  const patches = [
    patchOf(FUNCTIONS.join(), {
      op: "add",
      path: "/spec/template/spec/containers/0/args/-",
      value: `--controllers=${name}`,
    }),
    ...(webhooks.length > 0 ? [{ path: "webhooks.yaml" }] : []),
  ];
  return {
    ...kustomization({ crds: operator.resources.map(crdOf), rbac }, { ...COMPONENT, patches }),
    ...(webhooks.length > 0 && { "webhooks.yaml": toYaml(webhooks) }),
  };
}

/** The contents of the repository's `manifests/`: a base, a component for each built-in, and one for KEDA. */
export async function builtInManifests(): Promise<Record<string, string>> {
  const base = installed();
  const components = await Promise.all(
    Object.entries(BUILT_INS).map(
      async ([name, load]) =>
        [name, componentOf(name, installed((await load()).default), base)] as const,
    ),
  );
  const keda = kustomization(
    { keda: kedaScaling(base) },
    { ...COMPONENT, patches: [patchOf("worker", { op: "remove", path: "/spec/replicas" })] },
  );
  const nested = [...components, ["keda", keda] as const].flatMap(([name, texts]) =>
    Object.entries(texts).map(([path, text]) => [`components/${name}/${path}`, text] as const),
  );
  return {
    ...kustomization(inCluster(base, { image: "kubeloop:latest", args: [] })),
    ...Object.fromEntries(nested),
  };
}
