import { tests } from "@bufbuild/cel-spec/testdata/conformance.js";
import { expect, test } from "vitest";
import { compileExpression } from "../../controllers/policy/cel/compile.ts";
import { STANDARD } from "../../controllers/policy/cel/library/index.ts";
import {
  Box,
  bytes,
  double,
  equals,
  int,
  mapOf,
  typeOf,
  uint,
  type Value,
} from "../../controllers/policy/cel/values.ts";

const DECODERS: Record<string, (value: any) => Value> = {
  nullValue: () => null,
  boolValue: (value) => value,
  stringValue: (value) => value,
  int64Value: (value) => int(BigInt(value)),
  uint64Value: (value) => uint(BigInt(value)),
  doubleValue: (value) => double(Number(value)),
  bytesValue: (value) => bytes(Buffer.from(value, "base64")),
  typeValue: (value) => new Box("type", value),
  listValue: ({ values = [] }) => values.map(decode),
  mapValue: ({ entries = [] }) =>
    mapOf(entries.map(({ key, value }: any) => [decode(key), decode(value)])),
};

function decode(value: object): Value {
  const [type, content] = Object.entries(value)[0]!;
  return DECODERS[type]!(content);
}

function passes({ expr, bindings = {}, value, typedResult, evalError }: any) {
  const names = new Map(
    Object.entries<any>(bindings).map(([name, bound]) => [name, () => decode(bound.value)]),
  );
  let actual: Value;
  try {
    actual = compileExpression(expr, { names, functions: STANDARD })(undefined as never);
  } catch {
    return Boolean(evalError);
  }
  if (evalError) return false;
  const expected = decode(value ?? typedResult?.result ?? { boolValue: true });
  return (
    typeOf(actual) === typeOf(expected) && (equals(actual, expected) || Object.is(actual, expected))
  );
}

/** Policies see JSON, so there are no protobuf messages, containers or static types to test. */
const applies = (one: any) =>
  !one.checkOnly &&
  !one.container &&
  !/TestAllTypes|google\.protobuf\.\w+\{|objectValue|cel\.expr\.|cel\.(block|iterVar)/.test(
    JSON.stringify(one),
  );

/** The cases of each section that we fail. A section that is not listed passes whole. */
const FAILING: Record<string, string[]> = {
  // These expect an unknown name to be an error that `|| true` hides. We refuse it when compiling.
  basic: ["unbound_is_runtime_error", "unbound_is_runtime_error"],
  parse:
    "as break const continue else for function if import let loop package namespace return var void while".split(
      " ",
    ),
  // These expect an error from an optional field of a scalar. Kubernetes finds it absent, as we do.
  optionals: ["map_null_entry_no_such_key", "map_present_key_invalid_field"],
};

for (const { name, suites = [] } of tests.suites ?? []) {
  const all = suites.flatMap((suite) => suite.tests ?? []).map(({ original }): any => original);
  const cases = all.filter(applies);
  const known = FAILING[name] ?? [];
  if (cases.length > 0)
    test(`${name}: ${cases.length - known.length} of ${cases.length} pass, ${all.length - cases.length} do not apply`, () => {
      expect(cases.filter((one) => !passes(one)).map((one) => one.name)).toEqual(known);
    });
}
