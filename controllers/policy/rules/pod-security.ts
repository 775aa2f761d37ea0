import type { PodSecurityExclusion } from "../engine/model.ts";
import { CONTAINER_LISTS } from "../engine/subject.ts";
import { spend } from "../values/budget.ts";
import { at, type Json, type JsonMap, listAt, mapAt, own, textAt, toText } from "../values/json.ts";
import { anyWildcard } from "../values/wildcard.ts";

interface Violation {
  control: string;
  /** As the standard writes it: `spec.containers[*].securityContext.privileged`. */
  field: string;
  value: Json | undefined;
  /** Set when the field is a container's. */
  image?: string;
}

interface Facts {
  pod: JsonMap;
  /** The minor version of the standard. */
  minor: number;
}

/** One field that a control restricts. */
interface Check {
  control: string;
  /** Below the pod's `spec`, or a container. `*` is each item of a list. */
  path: string;
  on: "pod" | "containers" | "both";
  allows(value: Json | undefined, facts: Facts, inContainer: boolean): boolean;
  since?: number;
  /** Windows pods are excused from it. */
  linuxOnly?: boolean;
}

const SC = "securityContext";
const words = (text: string): string[] => text.split(/\s+/);
const unset: Check["allows"] = (value) => !value;
const unsetOr =
  (...allowed: string[]): Check["allows"] =>
  (value) =>
    !value || allowed.includes(toText(value));

/** Allows values that the standard came to accept, each from its own version. */
function growing(bySince: Record<number, string>): Check["allows"] {
  return (value, { minor }) =>
    !value ||
    Object.entries(bySince).some(
      ([since, allowed]) => minor >= Number(since) && words(allowed).includes(toText(value)),
    );
}

/** Every container needs a good value, of its own or from the pod. */
function required(path: string, good: (value: Json) => boolean): Check["allows"] {
  return (value, { pod }, inContainer) =>
    value === undefined
      ? !inContainer || good(at(pod, "spec", ...path.split(".")) ?? null)
      : good(value);
}

function check(
  control: string,
  on: Check["on"],
  path: string,
  allows: Check["allows"],
  more: Partial<Check> = {},
): Check {
  return { control, on, path, allows, ...more };
}

const PROFILES = ["RuntimeDefault", "Localhost"];
const CAPABILITIES = words(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD
  NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`);
const VOLUME_TYPES = words(`name configMap csi downwardAPI emptyDir ephemeral image
  persistentVolumeClaim projected secret`);
const SELINUX_TYPES = {
  0: "container_t container_init_t container_kvm_t",
  31: "container_engine_t",
};
const SYSCTLS = {
  0: `kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_unprivileged_port_start
    net.ipv4.tcp_syncookies net.ipv4.ping_group_range`,
  27: "net.ipv4.ip_local_reserved_ports",
  29: `net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl
    net.ipv4.tcp_keepalive_probes`,
  32: "net.ipv4.tcp_rmem net.ipv4.tcp_wmem",
};
const HOOKS = words(
  "livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop",
);

const BASELINE: Check[] = [
  check("HostProcess", "both", `${SC}.windowsOptions.hostProcess`, unset),
  ...["hostNetwork", "hostPID", "hostIPC"].map((path) =>
    check("Host Namespaces", "pod", path, unset),
  ),
  check("Privileged Containers", "containers", `${SC}.privileged`, unset),
  check("Capabilities", "containers", `${SC}.capabilities.add.*`, unsetOr(...CAPABILITIES)),
  check("HostPath Volumes", "pod", "volumes.*.hostPath", unset),
  check("Host Ports", "containers", "ports.*.hostPort", unset),
  ...HOOKS.flatMap((hook) => [`${hook}.httpGet.host`, `${hook}.tcpSocket.host`]).map((path) =>
    check("Host Probes / Lifecycle Hooks", "containers", path, unset, { since: 34 }),
  ),
  check("AppArmor", "both", `${SC}.appArmorProfile.type`, unsetOr(...PROFILES)),
  check("SELinux", "both", `${SC}.seLinuxOptions.type`, growing(SELINUX_TYPES)),
  check("SELinux", "both", `${SC}.seLinuxOptions.user`, unset),
  check("SELinux", "both", `${SC}.seLinuxOptions.role`, unset),
  check("/proc Mount Type", "containers", `${SC}.procMount`, unsetOr("Default")),
  check("Seccomp", "both", `${SC}.seccompProfile.type`, unsetOr(...PROFILES)),
  check("Sysctls", "pod", `${SC}.sysctls.*.name`, growing(SYSCTLS)),
];

const SECCOMP = `${SC}.seccompProfile.type`;
const NON_ROOT = `${SC}.runAsNonRoot`;
const linux = (since: number): Partial<Check> => ({ since, linuxOnly: true });
const dropsAll: Check["allows"] = (value) => Array.isArray(value) && value.includes("ALL");

const RESTRICTED: Check[] = [
  ...BASELINE,
  check(
    "Privilege Escalation",
    "containers",
    `${SC}.allowPrivilegeEscalation`,
    (value) => value === false,
    linux(8),
  ),
  check(
    "Running as Non-root",
    "both",
    NON_ROOT,
    required(NON_ROOT, (value) => value === true),
  ),
  check("Running as Non-root user", "both", `${SC}.runAsUser`, (value) => value !== 0, {
    since: 23,
  }),
  check(
    "Seccomp",
    "both",
    SECCOMP,
    required(SECCOMP, (value) => PROFILES.includes(toText(value))),
    linux(19),
  ),
  check("Capabilities", "containers", `${SC}.capabilities.drop`, dropsAll, linux(22)),
  check(
    "Capabilities",
    "containers",
    `${SC}.capabilities.add.*`,
    unsetOr("NET_BIND_SERVICE"),
    linux(22),
  ),
];

const CONTROLS = new Set([...RESTRICTED.map(({ control }) => control), "Volume Types"]);

function valuesAt(value: Json | undefined, [step, ...rest]: string[]): (Json | undefined)[] {
  spend(1);
  if (step === undefined) return [value ?? undefined];
  if (step !== "*") return valuesAt(own(value, step), rest);
  return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, rest)) : [];
}

function* violations(level: string, facts: Facts): Generator<Violation> {
  const { pod, minor } = facts;
  const holders = [
    { prefix: "spec", value: pod.spec, image: undefined as string | undefined },
    ...CONTAINER_LISTS.flatMap((list) =>
      listAt(pod, "spec", list).map((value) => ({
        prefix: `spec.${list}[*]`,
        value,
        image: textAt(value, "image"),
      })),
    ),
  ];
  const windows = minor >= 25 && textAt(pod, "spec", "os", "name") === "windows";
  for (const rule of level === "restricted" ? RESTRICTED : BASELINE) {
    if (minor < (rule.since ?? 0) || (windows && rule.linuxOnly)) continue;
    const steps = rule.path.split(".");
    for (const { prefix, value: holder, image } of holders) {
      const inContainer = image !== undefined;
      if (rule.on === (inContainer ? "pod" : "containers")) continue;
      for (const value of valuesAt(holder, steps)) {
        if (rule.allows(value, facts, inContainer)) continue;
        const field = `${prefix}.${rule.path.replace(/\.\*$/, "").replaceAll(".*", "[*]")}`;
        yield { control: rule.control, field, value, image };
      }
    }
  }
  for (const [key, value] of Object.entries(mapAt(pod, "metadata", "annotations"))) {
    if (!key.startsWith("container.apparmor.security.beta.kubernetes.io/")) continue;
    if (value && !/^(runtime\/default$|localhost\/)/.test(toText(value)))
      yield { control: "AppArmor", field: `metadata.annotations[${key}]`, value };
  }
  for (const volume of level === "restricted" ? listAt(pod, "spec", "volumes") : [])
    for (const [type, value] of Object.entries(mapAt(volume)))
      if (!VOLUME_TYPES.includes(type))
        yield { control: "Volume Types", field: `spec.volumes[*].${type}`, value };
}

function forgives(exclusion: PodSecurityExclusion, violation: Violation): boolean {
  const { controlName, images = [], restrictedField, values } = exclusion;
  const { control, field, value, image } = violation;
  if (controlName !== control || (restrictedField && restrictedField !== field)) return false;
  if (image === undefined ? images.length > 0 : !anyWildcard(images, image)) return false;
  const found = Array.isArray(value)
    ? value
    : typeof value === "object"
      ? Object.keys(value ?? {})
      : [value ?? ""];
  return !values?.length || found.every((item) => anyWildcard(values, toText(item)));
}

export function checkExclusions(exclusions: readonly PodSecurityExclusion[] = []): void {
  for (const { controlName } of exclusions)
    if (!CONTROLS.has(controlName))
      throw new Error(
        `there is no control "${controlName}"; use one of: ${[...CONTROLS].join(", ")}`,
      );
}

/** How a pod falls short of a level of the Pod Security Standards, a line for each field. */
export function podSecurityFaults(
  pod: JsonMap,
  { level, version = "latest" }: { level: string; version?: string },
  exclusions: readonly PodSecurityExclusion[],
): string[] {
  if (level === "privileged") return [];
  const minor = version === "latest" ? Infinity : Number(version.slice(3));
  const lines = [...violations(level, { pod, minor })]
    .filter((violation) => !exclusions.some((exclusion) => forgives(exclusion, violation)))
    .map(({ control, field, value }) => `${control}: ${field} is ${toText(value ?? "not set")}`);
  return [...new Set(lines)];
}
