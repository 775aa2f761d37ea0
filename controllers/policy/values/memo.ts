const MAX_ENTRIES = 2000;
const MAX_KEY_LENGTH = 2000;

/** Remembers a pure function of text. Keys may come from requests, so the memory is bounded. */
export function memo<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    const found = known.get(key);
    if (found !== undefined) return found;
    const value = compute(key);
    if (known.size >= MAX_ENTRIES) known.clear();
    if (key.length <= MAX_KEY_LENGTH) known.set(key, value);
    return value;
  };
}
