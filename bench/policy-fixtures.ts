import type { Manifest } from "../operator/crd.ts";

const LISTS = ["initContainers", "ephemeralContainers", "containers"];
const ALL = `request.object.spec.[${LISTS.join(", ")}][]`;
const ALL_CEL =
  "(object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([]))";

const eachContainer = (pattern: object): object =>
  Object.fromEntries(LISTS.map((list) => [list === "containers" ? list : `=(${list})`, [pattern]]));
const context = (pattern: object): object => ({ "=(securityContext)": pattern });
const spec = (pattern: object): object => ({ pattern: { spec: pattern } });
const podAndContainers = (pattern: object): object =>
  spec({ ...context(pattern), ...eachContainer(context(pattern)) });
const denyIf = (key: string, operator: string, value: unknown): object => ({
  deny: { conditions: { all: [{ key, operator, value }] } },
});

/** The CEL tests are given the name of a pod's spec or of a container. */
type Test = (holder: string) => string;
const all = (test: Test): string => `${ALL_CEL}.all(c, ${test("c")})`;
const both = (test: Test): string => `${test("object.spec")} && ${all(test)}`;
const field = (holder: string, path: string, otherwise: string): string =>
  `${holder}.?securityContext.?${path.replaceAll(".", ".?")}.orValue(${otherwise})`;
const list = (items: string[]): string => JSON.stringify(items);

const ADDABLE = ["CHOWN", "FOWNER", "KILL", "NET_BIND_SERVICE", "SETGID", "SETUID"];
const SYSCTLS = ["kernel.shm_rmid_forced", "net.ipv4.tcp_syncookies"];
const VOLUMES = ["name", "configMap", "emptyDir", "projected", "secret", "persistentVolumeClaim"];
const PROFILES = ["RuntimeDefault", "Localhost"];
const SELINUX = ["container_t", "container_init_t"];

/** Seventeen checks in the manner of the Pod Security Standards, each in both languages. */
const CHECKS: Record<string, [validate: object, cel: string]> = {
  "host-namespaces": [
    spec({ "=(hostPID)": false, "=(hostIPC)": false, "=(hostNetwork)": false }),
    ["hostPID", "hostIPC", "hostNetwork"]
      .map((name) => `!object.spec.?${name}.orValue(false)`)
      .join(" && "),
  ],
  "host-path": [
    spec({ "=(volumes)": [{ "X(hostPath)": null }] }),
    "object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))",
  ],
  "host-ports": [
    spec(eachContainer({ "=(ports)": [{ "=(hostPort)": 0 }] })),
    all((c) => `${c}.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0)`),
  ],
  "host-process": [
    podAndContainers({ "=(windowsOptions)": { "=(hostProcess)": false } }),
    both((c) => `!${field(c, "windowsOptions.hostProcess", "false")}`),
  ],
  privileged: [
    spec(eachContainer(context({ "=(privileged)": false }))),
    all((c) => `!${field(c, "privileged", "false")}`),
  ],
  "added-capabilities": [
    denyIf(`{{ ${ALL}.securityContext.capabilities.add[] }}`, "AnyNotIn", ADDABLE),
    all((c) => `${field(c, "capabilities.add", "[]")}.all(name, name in ${list(ADDABLE)})`),
  ],
  "proc-mount": [
    spec(eachContainer(context({ "=(procMount)": "Default" }))),
    all((c) => `${field(c, "procMount", "'Default'")} == 'Default'`),
  ],
  "selinux-type": [
    podAndContainers({ "=(seLinuxOptions)": { "=(type)": SELINUX.join(" | ") } }),
    both((c) => `${field(c, "seLinuxOptions.type", "'container_t'")} in ${list(SELINUX)}`),
  ],
  "selinux-user": [
    podAndContainers({ "=(seLinuxOptions)": { "X(user)": null } }),
    both((c) => `!${c}.?securityContext.?seLinuxOptions.?user.hasValue()`),
  ],
  apparmor: [
    podAndContainers({ "=(appArmorProfile)": { type: PROFILES.join(" | ") } }),
    both((c) => `${field(c, "appArmorProfile.type", "'Localhost'")} in ${list(PROFILES)}`),
  ],
  seccomp: [
    podAndContainers({ "=(seccompProfile)": { type: PROFILES.join(" | ") } }),
    both((c) => `${field(c, "seccompProfile.type", "'Localhost'")} in ${list(PROFILES)}`),
  ],
  sysctls: [
    spec(context({ "=(sysctls)": [{ name: SYSCTLS.join(" | ") }] })),
    `${field("object.spec", "sysctls", "[]")}.all(s, s.name in ${list(SYSCTLS)})`,
  ],
  escalation: [
    spec(eachContainer({ securityContext: { allowPrivilegeEscalation: false } })),
    all((c) => `!${field(c, "allowPrivilegeEscalation", "true")}`),
  ],
  "non-root": [
    {
      anyPattern: [
        {
          spec: {
            securityContext: { runAsNonRoot: true },
            ...eachContainer(context({ "=(runAsNonRoot)": true })),
          },
        },
        { spec: eachContainer({ securityContext: { runAsNonRoot: true } }) },
      ],
    },
    all((c) => field(c, "runAsNonRoot", field("object.spec", "runAsNonRoot", "false"))),
  ],
  "non-root-user": [
    podAndContainers({ "=(runAsUser)": ">0" }),
    both((c) => `${field(c, "runAsUser", "1")} > 0`),
  ],
  "dropped-capabilities": [
    {
      foreach: [
        {
          list: ALL,
          ...denyIf("ALL", "AnyNotIn", "{{ element.securityContext.capabilities.drop || `[]` }}"),
        },
      ],
    },
    all((c) => `'ALL' in ${field(c, "capabilities.drop", "[]")}`),
  ],
  "volume-types": [
    denyIf("{{ request.object.spec.volumes[].keys(@)[] || `[]` }}", "AnyNotIn", VOLUMES),
    `object.spec.?volumes.orValue([]).all(v, v.all(key, key in ${list(VOLUMES)}))`,
  ],
};

function clusterPolicy(name: string, kind: string, validate: object, action = "Enforce"): Manifest {
  const rule = {
    name: "check",
    match: { any: [{ resources: { kinds: [kind] } }] },
    validate: { failureAction: action, message: `The check ${name} failed.`, ...validate },
  };
  return {
    apiVersion: "kyverno.io/v1",
    kind: "ClusterPolicy",
    metadata: { name },
    spec: { rules: [rule] },
  };
}

export function patternPolicies(action?: string): Manifest[] {
  return Object.entries(CHECKS).map(([name, [validate]]) =>
    clusterPolicy(`pattern-${name}`, "Pod", validate, action),
  );
}

export function celPolicies(): Manifest[] {
  const pods = {
    apiGroups: [""],
    apiVersions: ["v1"],
    operations: ["CREATE", "UPDATE"],
    resources: ["pods"],
  };
  return Object.entries(CHECKS).map(([name, [, expression]]) => ({
    apiVersion: "policies.kyverno.io/v1",
    kind: "ValidatingPolicy",
    metadata: { name: `cel-${name}` },
    spec: {
      validationActions: ["Deny"],
      matchConstraints: { resourceRules: [pods] },
      validations: [{ expression, message: `The check ${name} failed.` }],
    },
  }));
}

/** Policies that no Pod matches. */
export function otherPolicies(count: number): Manifest[] {
  const kinds = ["Service", "ConfigMap", "Ingress", "NetworkPolicy", "PersistentVolumeClaim"];
  return Array.from({ length: count }, (_, index) =>
    clusterPolicy(`other-${index}`, kinds[index % kinds.length] ?? "", {
      pattern: { metadata: { labels: { [`label-${index}`]: "?*" } } },
    }),
  );
}
