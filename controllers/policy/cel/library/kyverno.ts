import { generatedObject } from "../../engine/generated.ts";
import { globalContext } from "../../engine/global-context.ts";
import { selects } from "../../engine/label-selector.ts";
import { labelsOf } from "../../engine/subject.ts";
import { confine, readObjects } from "../../engine/world.ts";
import { decodeCertificate } from "../../values/certificate.ts";
import { type Image, parseImage } from "../../values/image.ts";
import { isMap, parseJson, parseYaml, toText } from "../../values/json.ts";
import { randomMatch } from "../../values/random.ts";
import { hash, serviceAccountOf } from "../../values/text.ts";
import { type Activation, def, type Overload, parses } from "../overloads.ts";
import { Box, toJson, type Value } from "../values.ts";
import { KYVERNO_TIME } from "./time.ts";

declare module "../overloads.ts" {
  interface Unboxed {
    image: Image;
  }
}

const WHERE = ["string", "string", "string"] as const;

function list(
  apiVersion: string,
  kind: string,
  namespace: string,
  labels: Value,
  { subject, policy }: Activation,
): Value {
  const matchLabels = toJson(labels) as Record<string, string>;
  const objects = readObjects(subject.world, policy, { apiVersion, kind, namespace });
  return { items: objects.filter((object) => selects({ matchLabels }, labelsOf(object))) };
}

function call(
  url: string,
  body: Value | undefined,
  headers: Value,
  { subject, policy }: Activation,
): Value {
  const sent = {
    body: body === undefined ? body : toJson(body),
    headers: toJson(headers) as Record<string, string>,
  };
  return subject.world.read(confine(policy, { type: "service", url, ...sent }));
}

const IMAGE_PARTS: Record<string, (image: Image) => Value> = {
  registry: ({ registry }) => registry,
  repository: ({ path }) => path,
  tag: ({ tag }) => tag,
  digest: ({ digest }) => digest,
  identifier: ({ digest, tag }) => digest || tag,
  containsDigest: ({ digest }) => digest !== "",
};

/** What Kyverno's CEL kinds offer beyond Kubernetes. */
export const KYVERNO: Overload[] = [
  KYVERNO_TIME,
  def(
    "resource.Get",
    [...WHERE, "string"],
    (apiVersion, kind, namespace, name, { subject, policy }) => {
      const [found] = readObjects(subject.world, policy, { apiVersion, kind, namespace, name });
      if (!found) throw new Error(`${kind} ${namespace}/${name} does not exist`);
      return found;
    },
  ),
  def("resource.List", WHERE, (apiVersion, kind, namespace, on) =>
    list(apiVersion, kind, namespace, {}, on),
  ),
  def("resource.List", [...WHERE, "map"], list),
  def("globalContext.Get", ["string"], (name, { subject, policy }) =>
    globalContext(subject.world, policy, name, ""),
  ),
  def("globalContext.Get", ["string", "string"], (name, projection, { subject, policy }) =>
    globalContext(subject.world, policy, name, projection),
  ),
  def("http.Get", ["string"], (url, on) => call(url, undefined, {}, on)),
  def("http.Get", ["string", "map"], (url, headers, on) => call(url, undefined, headers, on)),
  def("http.Post", ["string", "any"], (url, body, on) => call(url, body, {}, on)),
  def("http.Post", ["string", "any", "map"], call),
  def("parseServiceAccount", ["string"], (username) => {
    const { name, namespace } = serviceAccountOf(username);
    return { Name: name, Namespace: namespace };
  }),
  def("image parseImageReference", ["string"], (text) => new Box("image", parseImage(text), text)),
  def("isImage", ["string"], parses(parseImage)),
  ...Object.entries(IMAGE_PARTS).map(([name, read]) => def(`.${name}`, ["image"], read)),
  ...["md5", "sha1", "sha256"].map((name) =>
    def(`${name} hash.${name}`, ["string"], (text) => hash(name, text)),
  ),
  def("json.unmarshal", ["string"], parseJson),
  def("json.marshal", ["any"], (value) => toText([toJson(value)]).slice(1, -1)),
  def("yaml.parse", ["string"], parseYaml),
  def("x509.decode", ["string"], decodeCertificate),
  def("random", ["string"], (pattern, { subject }) => randomMatch(pattern, subject.world.random)),
].flat();

export const GENERATOR: Overload[] = def(
  "generator.Apply",
  ["string", "list"],
  (namespace, objects, on) => {
    for (const object of objects.map(toJson)) {
      if (!isMap(object)) throw new Error("generator.Apply() needs a list of objects");
      on.generated?.push(generatedObject(on.policy, object, { namespace }));
    }
    return true;
  },
);
