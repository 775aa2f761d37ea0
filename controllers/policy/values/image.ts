export type Image = Record<
  "registry" | "path" | "name" | "tag" | "digest" | "reference" | "referenceWithTag",
  string
>;

const SYNTAX = /^([\w.:/[\]-]+?)(?::(\w[\w.-]{0,127}))?(?:@([\w+.-]+:[0-9a-fA-F]+))?$/;

/** The parts of a container image reference, with Docker's defaults. */
export function parseImage(text: string): Image {
  const [, full, given = "", digest = ""] = (text.length <= 1024 && SYNTAX.exec(text)) || [];
  if (!full) throw new Error(`${JSON.stringify(text.slice(0, 200))} is not an image reference`);
  const segments = full.split("/");
  const hosted = segments.length > 1 && /[.:]|^localhost$/.test(segments[0] ?? "");
  const registry = (hosted && segments.shift()) || "docker.io";
  const path = segments.join("/");
  const tag = given || (digest ? "" : "latest");
  const referenceWithTag = `${registry}/${path}${tag && `:${tag}`}`;
  const reference = digest ? `${registry}/${path}@${digest}` : referenceWithTag;
  return { registry, path, name: segments.at(-1) ?? "", tag, digest, reference, referenceWithTag };
}
