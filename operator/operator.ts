import type * as z from "zod";
import type { Controller } from "./controller.ts";
import type { Resource } from "./resource.ts";
import type { Webhook } from "./webhook.ts";

/** What a named health check can ask. */
export interface HealthContext {
  /** Resolves if the controller's queue answers. */
  pingQueue(this: void, controller: string): Promise<void>;
}

/** Served at `/healthz/<name>`. It fails by throwing, or by taking more than 2 s. */
export type HealthCheck = (ctx: HealthContext) => void | Promise<void>;

/** Everything that an operator runs. */
export interface OperatorParts {
  controllers?: readonly Controller[];
  webhooks?: readonly Webhook[];
  /** CRDs to install beyond those that the controllers name. */
  resources?: readonly Resource[];
  health?: Readonly<Record<string, HealthCheck>>;
  /** Finalizers that the controllers add by hand, so that `kubeloop uninstall` can release them. */
  finalizers?: readonly { kind: Resource; name: string; namespace?: string }[];
  /** Annotations for the workers' ClusterRole. */
  roleAnnotations?: Readonly<Record<string, string>>;
}

/** Facts about the running operator, for definitions that depend on them. */
export interface Installation {
  /** The namespace that it is deployed in. */
  namespace: string;
  /** The user name under which workers reach the API server in the generated manifests. */
  workerUser: string;
}

/** The default export of an operator file. */
export interface OperatorDefinition {
  name: string;
  settings?: z.ZodObject;
  setup(settings: Record<string, unknown>, installation: Installation): OperatorParts;
}

/**
 * Defines an operator. With `settings`, give `setup` instead of the parts. The setting `apiHost` of
 * the operator `websites` is read from `KUBELOOP_WEBSITES_API_HOST` or `--set websites.apiHost=...`.
 *
 * @example
 * export default defineOperator({ name: "websites", controllers: [websites] });
 */
export function defineOperator<Settings extends z.ZodObject>(
  options:
    | ({ name: string; settings?: never; setup?: never } & OperatorParts)
    | {
        name: string;
        settings?: Settings;
        setup(settings: z.output<Settings>, installation: Installation): OperatorParts;
      },
): OperatorDefinition {
  return options.setup ? options : { name: options.name, setup: () => options };
}
