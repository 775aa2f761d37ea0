import * as z from "zod";
import { readDocuments } from "../kube/yaml-file.ts";
import type { Manifest } from "../operator/crd.ts";
import { describeIssues, SetupError } from "../operator/errors.ts";
import { isRecord } from "../operator/object.ts";

const manifest = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string() }),
});

/** The Kubernetes objects in a file, with any `List` unpacked. */
export async function readManifests(file: string): Promise<Manifest[]> {
  const documents = await readDocuments(file);
  const objects = documents.flatMap((document) =>
    isRecord(document) && document.kind === "List" ? document.items : document,
  );
  return objects.map((object, index) => {
    const { data, error } = manifest.safeParse(object);
    if (error)
      throw new SetupError(
        `${file}, object ${index + 1}, is not a Kubernetes object: ${describeIssues(error)}`,
      );
    return data;
  });
}
