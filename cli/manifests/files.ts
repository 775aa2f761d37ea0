import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import type { Files } from "./installation.ts";

/** Kubernetes reads YAML 1.1, in which an unquoted `on` or `no` would turn into a boolean. */
export function toYaml(documents: readonly object[]): string {
  return documents
    .map((document) =>
      stringify(document, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 }),
    )
    .join("---\n");
}

/** The text of a kustomization and of each file that it lists, by path. */
export function kustomization(files: Files, fields: object = {}): Record<string, string> {
  const listed = Object.entries(files)
    .filter(([, manifests]) => manifests.length > 0)
    .map(([name, manifests]) => [`${name}.yaml`, toYaml(manifests)] as const);
  const index = {
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    resources: listed.map(([name]) => name),
    ...fields,
  };
  return { "kustomization.yaml": toYaml([index]), ...Object.fromEntries(listed) };
}

export async function writeFiles(
  dir: string,
  texts: Readonly<Record<string, string>>,
): Promise<void> {
  for (const [path, text] of Object.entries(texts)) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), text);
  }
}
