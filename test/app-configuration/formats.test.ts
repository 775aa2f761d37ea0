import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import {
  decodeFile,
  encodeFile,
  textsIn,
  toData,
} from "../../controllers/app-configuration/formats.ts";
import { parseJson } from "../../controllers/app-configuration/json.ts";
import type { DataOptions } from "../../controllers/app-configuration/provider.ts";

const SEEDED = { seed: 6, numRuns: 300 };
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom(..."\\ =:#!\n\r\t\"'-u0\u2028\u0085".split("")) }),
  fc.constantFrom(
    "__proto__",
    "on",
    "null",
    "~",
    "1e3",
    "0o7",
    "1:30",
    "<<",
    "2001-01-01",
    "---",
    "007",
  ),
);
const plain = (entries: [string, string][]) =>
  new Map(entries.map(([key, text]) => [key, { text }]));

function render(settings: Record<string, string>, type: DataOptions["type"], separator?: string) {
  const values = Object.entries(settings).map(
    ([key, text]) => [key, { text, json: parseJson(text, key) }] as const,
  );
  return toData(new Map(values), { type, key: "f", separator }).f;
}

test.each([
  [
    "comments",
    { a: '{"u":"http://x/*y*/", // one\n "n":/* two */1}' },
    '{"a":{"n":1,"u":"http://x/*y*/"}}',
  ],
  [
    "number text",
    { a: "[12345678901234567890,1.10,1E400,-0]" },
    '{"a":[12345678901234567890,1.10,1E400,-0]}',
  ],
  ["empty containers", { "a.b": "{}", "a.c": "[]" }, '{"a":{"b":{},"c":[]}}'],
  ["padded indexes", { "a.0": "1", "a.00": "2" }, '{"a":{"0":1,"00":2}}'],
  ["__proto__", { "__proto__.x": '{"__proto__":1}' }, '{"__proto__":{"x":{"__proto__":1}}}'],
  ["a trailing comma", { a: "[1,]", b: "" }, '{"a":"[1,]","b":""}'],
  ["inner keys", { a: '{"b.c":1}', "a.d": "2" }, '{"a":{"b.c":1,"d":2}}'],
])("F11: %s", (_, settings, expected) => {
  expect(render(settings, "json", ".")).toBe(expected);
});

test("F12: overlapping paths resolve in order", () => {
  expect(render({ a: '{"b":1,"l":[1,2]}', "a.b": "2", "a.l.1": "3" }, "json", ".")).toBe(
    '{"a":{"b":2,"l":[1,3]}}',
  );
  expect(render({ "a.b": "2", a: '{"b":1}' }, "json", ".")).toBe('{"a":{"b":1}}');
});

test("F13: properties are escaped as Java reads them", () => {
  expect(render({ "a b=c:#": " x\nadded=1\\ é" }, "properties")).toBe(
    "a\\ b\\=c\\:\\#=\\ x\\nadded=1\\\\ \\u00e9",
  );
});

test.each(["json", "yaml", "properties"] as const)(
  "F13: %s has the same bytes in any order, and reads back",
  (type) => {
    const entries = fc.uniqueArray(fc.tuple(text, text), { selector: ([key]) => key });
    const property = fc.property(entries, (settings) => {
      const options = { type, key: "f" };
      const data = toData(plain(settings), options);
      expect(toData(plain(settings.toReversed()), options)).toEqual(data);
      const find = textsIn(data, options);
      expect(settings.map(([key]) => [key, find(key)])).toEqual(settings);
      if (type !== "yaml" || !data.f) return;
      for (const version of ["1.1", "1.2"] as const)
        expect(parse(data.f, { version, mapAsMap: true })).toEqual(new Map(settings));
    });
    fc.assert(property, SEEDED);
  },
);

test.each(["json", "yaml"] as const)(
  "any JSON value survives %s, and a rewrite of the file",
  (type) => {
    const property = fc.property(fc.json({ maxDepth: 4 }), (source) => {
      const options = { type, key: "f" };
      const f = render({ a: source }, type)!;
      expect(parse(f).a).toEqual(JSON.parse(source));
      expect(encodeFile(decodeFile({ f }, options), options)).toEqual({ f });
    });
    fc.assert(property, SEEDED);
  },
);

test("only what JSON.parse accepts is parsed, so that no malformed number reaches a file", () => {
  const source = fc.string({
    unit: fc.constantFrom(...'01-+.eE"\\u[]{}:, \n'.split("")),
    maxLength: 6,
  });
  const property = fc.property(source, (given) => {
    const { a } = JSON.parse(render({ a: given }, "json")!);
    if (typeof a !== "string") expect(a).toEqual(JSON.parse(given));
  });
  fc.assert(property, { ...SEEDED, numRuns: 10_000 });
});

test("nesting past the limit is refused, naming the setting", () => {
  expect(() => render({ deep: "[".repeat(100_000) }, "json")).toThrow(/"deep" nests over 64/);
  expect(() => render({ ["a.".repeat(5000)]: "x" }, "yaml", ".")).toThrow(/nests over 64/);
  expect(render({ a: "[".repeat(64) + "]".repeat(64) }, "json")).toHaveLength(134);
});
