import { relative } from "node:path";
import { SetupError } from "../../operator/errors.ts";
import { type Flags, load } from "../load.ts";
import { kustomization, toYaml, writeFiles } from "./files.ts";
import { type Files, inCluster, outsideCluster } from "./installation.ts";

export interface ManifestFlags extends Flags {
  out?: string;
  image?: string;
  admissionUrl?: string;
  certManager?: boolean;
  keda?: boolean;
  only?: string;
}

/** `kubeloop manifests`: prints what installs an operator, or writes it as a kustomization. */
export async function manifests(file: string | undefined, flags: ManifestFlags): Promise<void> {
  const { operator, settings } = await load(file, flags);
  const {
    out,
    image = `${operator.name}:latest`,
    admissionUrl: url,
    certManager,
    keda,
    only,
  } = flags;
  let files: Files;
  if (url === undefined) {
    const args = [
      ...(file ? [relative(".", file)] : []),
      ...settings.controllers.map((name) => `--controllers=${name}`),
      ...Object.entries(flags.set ?? {}).map(([name, value]) => `--set=${name}=${value}`),
    ];
    // The kubelet would read `$(NAME)` in an argument as a variable.
    files = inCluster(operator, {
      image,
      certManager,
      keda,
      args: args.map((arg) => arg.replaceAll("$", "$$$$")),
    });
  } else {
    const [secret] = settings.admissionSecrets;
    if (!/^https:\/\/[^@?#]+$/.test(url))
      throw new SetupError(
        "--admission-url must begin with https://, and have no user, query or fragment.",
      );
    if (!secret)
      throw new SetupError(
        "A public admission URL needs a secret. Set KUBELOOP_ADMISSION_SECRETS; the first is the one that gets registered.",
      );
    files = outsideCluster(operator, { url, secret });
  }
  if (only !== undefined) {
    const stray = only.split(",").find((part) => !Object.hasOwn(files, part));
    if (stray !== undefined)
      throw new SetupError(
        `--only has no part "${stray}". Choose from: ${Object.keys(files).join(", ")}.`,
      );
    files = Object.fromEntries(
      Object.entries(files).filter(([part]) => only.split(",").includes(part)),
    );
  }
  if (out) await writeFiles(out, kustomization(files));
  else process.stdout.write(toYaml(Object.values(files).flat()));
}
