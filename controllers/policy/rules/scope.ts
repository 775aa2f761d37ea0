import type { Rule, Subject } from "../engine/model.ts";
import { CONTAINER_LISTS, podOf } from "../engine/subject.ts";
import type { Names } from "../jmespath/compile.ts";
import type { Chance } from "../jmespath/functions.ts";
import { spend } from "../values/budget.ts";
import { parseImage } from "../values/image.ts";
import { type Json, type JsonMap, listAt, overlay, own, put, textAt } from "../values/json.ts";
import { serviceAccountOf } from "../values/text.ts";

function imagesOf(subject: Subject): JsonMap {
  const images: JsonMap = {};
  for (const list of CONTAINER_LISTS) {
    const byName: JsonMap = {};
    for (const container of listAt(podOf(subject), "spec", list)) {
      const image = textAt(container, "image");
      spend(20 + image.length);
      if (image) put<Json>(byName, textAt(container, "name"), parseImage(image));
      images[list] = byName;
    }
  }
  return images;
}

/** The roles and cluster roles that are bound to the requester. */
export function rolesOf({ requester, world }: Subject): JsonMap {
  if (!requester) return { roles: [], clusterRoles: [] };
  const { username, groups } = requester;
  return world.read({ type: "roles", requester: { username, groups } }) as JsonMap;
}

function builtIn(name: string, subject: Subject): Json | undefined {
  switch (name) {
    case "request":
      return subject.request as unknown as JsonMap;
    case "images":
      return imagesOf(subject);
    case "serviceAccountName":
      return serviceAccountOf(subject.requester?.username ?? "").name;
    case "serviceAccountNamespace":
      return serviceAccountOf(subject.requester?.username ?? "").namespace;
    default:
      return undefined;
  }
}

type Load = () => Json;

/** The names that a rule's expressions see. Each binding makes a new scope, so nothing leaks. */
export class Scope implements Names {
  readonly subject: Subject;
  readonly rule: Rule;
  readonly #parent: Scope | undefined;
  readonly #name: string | undefined;
  #value: Json | Load | undefined;

  constructor(subject: Subject, rule: Rule, parent?: Scope, name?: string, value?: Json | Load) {
    this.subject = subject;
    this.rule = rule;
    this.#parent = parent;
    this.#name = name;
    this.#value = value;
  }

  get chance(): Chance {
    return this.subject.world;
  }

  /** Given a function, it is called when the name is first used. */
  bind(name: string, value: Json | Load): Scope {
    return new Scope(this.subject, this.rule, this, name, value);
  }

  get(name: string): Json | undefined {
    if (this.#name === name) {
      if (typeof this.#value === "function") this.#value = this.#value();
      return this.#value;
    }
    spend(0.25);
    if (this.#parent) return this.#parent.get(name);
    const value = builtIn(name, this.subject);
    const supplied = own(this.subject.supplied?.(this.rule).values, name);
    return supplied === undefined ? value : overlay(value, supplied);
  }

  /** With these fields of `request` changed. */
  withRequest(fields: () => JsonMap): Scope {
    return this.bind("request", () => ({ ...(this.get("request") as JsonMap), ...fields() }));
  }
}
