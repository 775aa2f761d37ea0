/** What one pod holds, kept current as we write to it, with an index for each question we ask. */
import { type Collection, idOf, storeKeysOf, type Wire } from "./collections.ts";
import { referredIds } from "./plan.ts";

export interface Held {
  id: string;
  collection: Collection;
  object: Wire;
  /** Higher is later in its collection. */
  position: number;
  /** The pod holds more than one object of this name. */
  repeated: boolean;
}

export class Inventory {
  readonly #objects = new Map<string, Held>();
  readonly #byStoreKey = new Map<string, Held>();
  readonly #users = new Map<string, Set<Held>>();
  #next = 0;

  get(id: string): Held | undefined {
    return this.#objects.get(id);
  }

  holderOf(storeKey: string): Held | undefined {
    return this.#byStoreKey.get(storeKey);
  }

  /** One of the objects that refer to this one. */
  userOf(id: string): Held | undefined {
    const [user] = this.#users.get(id) ?? [];
    return user;
  }

  /** Puts an object at the end of its collection. */
  append(collection: Collection, object: Wire): void {
    const id = idOf(collection, object.name);
    const held = { id, collection, object, position: this.#next++, repeated: this.remove(id) };
    this.#objects.set(id, held);
    for (const key of storeKeysOf(collection, object)) this.#byStoreKey.set(key, held);
    for (const target of referredIds(collection, object))
      this.#users.set(target, (this.#users.get(target) ?? new Set<Held>()).add(held));
  }

  remove(id: string): boolean {
    const held = this.#objects.get(id);
    if (!held) return false;
    for (const key of storeKeysOf(held.collection, held.object)) this.#byStoreKey.delete(key);
    for (const target of referredIds(held.collection, held.object))
      this.#users.get(target)?.delete(held);
    return this.#objects.delete(id);
  }
}
