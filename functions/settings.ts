import * as z from "zod";
import { describeIssues, SetupError } from "../operator/errors.ts";
import { durationSetting } from "../operator/settings.ts";

export const FUNCTIONS = ["admission", "bridge", "worker", "dashboard"] as const;
export type FunctionName = (typeof FUNCTIONS)[number];

const port = z.int().min(0).max(65535);
const secret = z.string().min(16, "expected at least 16 characters; try `openssl rand -hex 24`");
const label = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, "expected lower-case letters, digits and dashes");

/** The runtime's settings. Each is a flag (`--redis-url`) and a variable (`KUBELOOP_REDIS_URL`). */
export const runtimeSettings = z.object({
  name: label
    .max(40)
    .optional()
    .describe("Names the installation in Redis and in the cluster. Default: the operator's name"),
  namespace: label
    .max(63)
    .optional()
    .describe("Where the operator is deployed. Default: <name>-system"),
  functions: z
    .array(z.enum(FUNCTIONS))
    .min(1)
    .optional()
    .describe("Functions to run. Default: all that are configured"),
  controllers: z.array(z.string()).default([]).describe("Built-in controllers to switch on"),
  kubeconfig: z
    .string()
    .optional()
    .describe("Default: $KUBECONFIG, ~/.kube/config, or the pod's service account"),
  context: z
    .string()
    .optional()
    .describe("The kubeconfig context; {function} in it stands for each function's name"),
  redisUrl: z
    .string()
    .regex(
      /^rediss?(\+sentinel)?:\/\/\S+$/,
      "expected redis://host:port, rediss://host:port or redis+sentinel://host:port/master",
    )
    .refine(
      (url) => url.includes("+sentinel://") || URL.canParse(url),
      "expected a URL; percent-encode the password",
    )
    .default("redis://127.0.0.1:6379")
    .describe("Where Redis or Valkey is"),
  redisCa: z
    .string()
    .includes("-----BEGIN", 'expected the PEM itself, not a path; try "$(cat ca.pem)"')
    .optional()
    .describe("PEM text of the authority that signed Redis's certificate"),
  token: secret.optional().describe("The credential for the dashboard and POST /events"),
  digestKey: secret
    .optional()
    .describe("The key for digests of secret values. Default: the cluster's identity"),
  host: z.string().default("127.0.0.1").describe("The address to listen on"),
  port: port
    .default(8080)
    .describe("HTTP port of the dashboard, /events, /metrics and health checks"),
  dashboardPath: z
    .string()
    .regex(/^(\/[\w-][\w.-]*)*\/?$/, 'expected a path such as "/kubeloop"')
    .transform((path) => path.replace(/\/$/, ""))
    .default("")
    .describe("A path prefix for the dashboard"),
  admissionPort: port.default(9443).describe("HTTPS port of admission"),
  admissionSecrets: z
    .array(secret.max(100).regex(/^[\w-]+$/, "expected letters, digits, - and _"))
    .max(2)
    .default([])
    .describe("Secrets that must begin admission's URL path; two while rotating"),
  tlsDir: z
    .string()
    .optional()
    .describe("A folder with admission's tls.crt and tls.key, reread as they change"),
  tlsSecret: z
    .string()
    .optional()
    .describe("A Secret in which admission issues and rotates its own certificate"),
  tlsLifetime: durationSetting("365d").describe(
    "How long a certificate that admission issues lasts",
  ),
  concurrency: z
    .int()
    .min(1)
    .max(10_000)
    .default(32)
    .describe("Runs at once, for each controller in each worker"),
  lockDuration: durationSetting("8s").describe("How long a silent worker keeps a key"),
  leaseDuration: durationSetting("3s").describe("How long a silent bridge keeps a watch"),
  watchTimeout: durationSetting("60s").describe(
    "How long one watch request lasts; longer silence is a stall",
  ),
  shutdownGrace: durationSetting("20s").describe("How long runs may go on after SIGTERM"),
  logLevel: z
    .enum(["debug", "info", "warn", "error", "silent"])
    .default("info")
    .describe("The least severe level to log"),
  logFormat: z
    .enum(["json", "pretty"])
    .optional()
    .describe("Default: pretty on a terminal, otherwise json"),
  logRuns: z.boolean().default(false).describe("Log successful runs too, at level info"),
});

/** Durations are in milliseconds. */
export type Settings = z.output<typeof runtimeSettings>;

function words(name: string): string {
  return name.replace(/([a-z0-9])([A-Z])/g, "$1-$2").toLowerCase();
}

export function flagOf(name: string): string {
  return `--${words(name)}`;
}

/** `scope` is the operator's name, for a setting of its own. */
export function variableOf(name: string, scope?: string): string {
  return `KUBELOOP_${words(scope ? `${scope}-${name}` : name)
    .toUpperCase()
    .replaceAll("-", "_")}`;
}

/** Flags and variables are text. Offer each reading of it to the schema, plainest first. */
function readings(text: string): unknown[] {
  const list = text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  try {
    return [text, JSON.parse(text), list];
  } catch {
    return [text, list];
  }
}

function interpret(field: z.core.$ZodType, value: unknown): unknown {
  if (typeof value !== "string") return value;
  const results = readings(value).map((reading) => ({
    reading,
    error: z.safeParse(field, reading).error,
  }));
  const rightType = ({ error }: (typeof results)[number]): boolean =>
    !error?.issues.some((issue) => issue.code === "invalid_type" && issue.path.length === 0);
  return (results.find(({ error }) => !error) ?? results.find(rightType))?.reading ?? value;
}

/**
 * Reads settings from flags, then variables, then defaults.
 * @throws SetupError naming every bad one. It never repeats a value, which may be a secret.
 */
export function readSettings<Schema extends z.ZodObject>(
  schema: Schema,
  flags: Readonly<Record<string, unknown>>,
  env: NodeJS.ProcessEnv,
  scope?: string,
): z.output<Schema> {
  const given = Object.entries(schema.shape).flatMap(([name, field]: [string, z.core.$ZodType]) => {
    const value = flags[name] ?? (env[variableOf(name, scope)] || undefined);
    return value === undefined ? [] : [[name, interpret(field, value)] as const];
  });
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => {
    const name = issue.path[0];
    if (typeof name !== "string") return describeIssues(new z.ZodError([issue]));
    const flag = scope ? `--set ${scope}.${name}` : flagOf(name);
    return `Bad setting ${flag} (${variableOf(name, scope)}): ${issue.message}.`;
  });
  throw new SetupError(problems.join("\n"));
}
