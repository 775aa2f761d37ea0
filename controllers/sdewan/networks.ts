/** Turns the names of networks into a CNF's interfaces. */
import * as z from "zod";
import { keyOf, parseJson, TerminalError } from "../../operator/index.ts";
import type { CnfDeployment } from "./cnf.ts";
import { INTERFACE } from "./fields.ts";

const NETWORKS = "k8s.plugin.opnfv.org/nfn-network";

function anyCase<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z
    .record(z.string(), z.unknown())
    .transform((fields): unknown =>
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])),
    )
    .pipe(z.object(shape) as z.ZodType<z.output<z.ZodObject<Shape>>>);
}

const attachments = anyCase({
  interface: z.array(anyCase({ name: z.string().optional(), interface: z.string().default("") })),
});

/** Resolves network names by the annotation on a Deployment's pod template. */
export function interfacesOf({ metadata, spec }: CnfDeployment): (network: string) => string {
  const known = parseJson(attachments, spec?.template.metadata?.annotations?.[NETWORKS]);
  const where = `${NETWORKS} on the pod template of Deployment ${keyOf(metadata)}`;
  return (network) => {
    if (!known) throw new TerminalError(`The annotation ${where} is missing or malformed`);
    const found = known.interface.find(({ name }) => name === network);
    if (!found)
      throw new TerminalError(`No matched network in annotation: ${network}. Add it to ${where}`);
    if (!INTERFACE.test(found.interface))
      throw new TerminalError(`The network ${network} has no valid interface name in ${where}`);
    return found.interface;
  };
}
