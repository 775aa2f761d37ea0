import { readFile, stat } from "node:fs/promises";
import { parseAllDocuments } from "yaml";
import * as z from "zod";
import type { Manifest } from "../operator/crd.ts";
import { describeIssues, messageOf, SetupError } from "../operator/errors.ts";
import { isRecord } from "../operator/object.ts";

const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** The documents of a YAML or JSON file, less the empty ones. */
export async function readDocuments(file: string): Promise<unknown[]> {
  try {
    if ((await stat(file)).size > MAX_FILE_BYTES) throw new Error("it is over 64 MiB; split it");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    // Kubernetes reads YAML 1.1, in which `yes` is true and 0644 is octal, but keeps timestamps as text.
    const documents = parseAllDocuments(text, {
      version: "1.1",
      customTags: (tags) =>
        tags.filter(
          (tag) =>
            typeof tag === "string" || !(tag.tag.endsWith(":timestamp") || tag.format === "TIME"),
        ),
    });
    return documents.flatMap((document) => {
      if (document.errors[0]) throw document.errors[0];
      const value: unknown = document.toJS();
      return value === null ? [] : [value];
    });
  } catch (error) {
    const notUtf8 = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new SetupError(
      `${file} cannot be read: ${notUtf8 ? "it is not UTF-8; save it as that" : messageOf(error)}`,
    );
  }
}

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
