import { TreeInterpreter, compile } from "@jmespath-community/jmespath";
import fc from "fast-check";
import { applyPatch } from "rfc6902";
import { describe, expect, test } from "vitest";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import { diff } from "../../controllers/policy/engine/json-patch.ts";
import { overValue } from "../../controllers/policy/jmespath/compile.ts";
import { parseKind } from "../../controllers/policy/rules/match.ts";
import { formatQuantity, parseQuantity } from "../../controllers/policy/values/quantity.ts";
import { wildcard } from "../../controllers/policy/values/wildcard.ts";
import { denyIf, deployment, matching, pod, policyOf, run } from "./support.ts";

const names = {
  get: () => undefined,
  chance: { now: () => Date.UTC(2030, 0, 2), random: Math.random },
};
const search = (text: string, data: any = {}) => overValue(text)(data, names);
const seed = { seed: 8, numRuns: 300 };

describe("patterns", () => {
  test.each<[unknown, unknown, string]>([
    [{ a: "?*" }, { a: "" }, "fail"],
    [{ a: "*" }, { a: {} }, "pass"],
    [{ a: "*" }, {}, "fail"],
    [{ a: "<5" }, {}, "pass"],
    [{ a: "!foo" }, {}, "fail"],
    [{ a: "<=1Gi" }, { a: "1024Mi" }, "pass"],
    [{ a: ">1h" }, { a: "59m59s" }, "fail"],
    [{ a: "1-10 | 20" }, { a: 20 }, "pass"],
    [{ a: "1!-10" }, { a: 10 }, "fail"],
    [{ a: "false" }, { a: false }, "pass"],
    [{ a: false }, { a: "false" }, "fail"],
    [{ a: null }, { a: 0 }, "pass"],
    [{ a: { "=(b)": 1 } }, {}, "fail"],
    [{ "X(a)": null }, { a: null }, "fail"],
    [{ "(a)": 1, b: 2 }, { a: 2 }, "skip"],
    [{ "(a)": 1, b: 2 }, { a: 1 }, "fail"],
    [{ "<(a)": 1, b: 2 }, { a: 2 }, "skip"],
    [{ l: [{ "(a)": 1, b: 2 }] }, { l: [{ a: 2 }, { a: 1, b: 2 }] }, "pass"],
    [{ "^(l)": [{ a: 1 }] }, { l: [{ a: 2 }, { a: 1 }] }, "pass"],
    [{ "^(l)": [{ a: 1 }] }, { l: [{ a: 2 }] }, "fail"],
    [{ "^(l)": [{ a: 1 }], b: 1 }, {}, "error"],
    [{ "=(m)": { "(a)": 1 }, "=(n)": 1 }, { m: { a: 2 }, n: 1 }, "pass"],
    [{ a: "5", b: "$(<./../a)" }, { a: 5, b: 4 }, "pass"],
    [{ a: "5", b: "$(<./../a)" }, { a: 5, b: 6 }, "fail"],
    [{ constructor: "*" }, {}, "fail"],
  ])("%j on %j is %s", (pattern, spec, status) => {
    expect(
      run(policyOf({ validate: { pattern: { spec: pattern } } }), pod(spec as object)).status,
    ).toBe(status);
  });

  test("a failure gives the message and the path, in a Deployment too", () => {
    const validate = {
      message: "No {{ request.name }}.",
      pattern: { spec: { containers: [{ image: "!nginx*" }] } },
    };
    const [finding] = run(policyOf({ validate }), deployment(pod())).findings;
    expect(finding?.rule.name).toBe("autogen-r");
    expect(finding?.message).toBe("No web. (at /spec/template/spec/containers/0/image/)");
  });
});

test.each<[unknown, string, unknown, boolean]>([
  ["1Gi", "Equals", "1024Mi", true],
  ["1", "Equals", 1, false],
  [1, "Equals", "1", true],
  ["1h", "Equals", 3600, true],
  ["web-1", "Equals", "web-*", true],
  [true, "NotEquals", "true", true],
  [null, "NotEquals", "a", false],
  [["a", "b"], "AllIn", '["a","b*"]', true],
  [[], "AnyNotIn", ["a"], false],
  [7, "AnyIn", "5-10", true],
  ["a", "AnyNotIn", "5", false],
  ["1.10.0", "GreaterThan", "1.9.0", true],
  ["500m", "LessThan", "1", true],
])("the condition %j %s %j is %s", (key, operator, value, holds) => {
  expect(run(policyOf({ validate: denyIf(key, operator, value) })).status).toBe(
    holds ? "fail" : "pass",
  );
});

test.each<[string, unknown]>([
  ["add('1Gi', '512Mi')", "1536Mi"],
  ["subtract('1h', '1m30s')", "58m30s"],
  ["divide('1Gi', '256Mi')", 4],
  ["multiply('100m', `3`)", "300m"],
  ["sum(['1', '500m'])", "1500m"],
  ["round(`-2.5`, `0`)", -3],
  ["regex_replace_all('(a)(b)', 'xab', '${2}$1x-')", "xb-"],
  [String.raw`regex_match('^a\\b$', 'a\b')`, true],
  ["replace('aaa', 'a', 'b', `2`)", "bba"],
  ["time_since('', '2030-01-01T22:30:00Z', '')", "1h30m0s"],
  [
    "time_parse('Mon Jan 02 2006 15:04 -0700', 'Sat Mar 02 2030 07:05 +0130')",
    "2030-03-02T07:05:00+01:30",
  ],
  ["time_to_cron('2030-03-03T07:05:00Z')", "5 7 3 3 0"],
  ["semver_compare('1.4.0', '>=1.2.0 !1.4.0 || 2.x')", false],
  ["items({b: `1`, a: `2`}, 'k', 'v')[0].k", "a"],
  ["image_normalize('nginx')", "docker.io/nginx:latest"],
  ["parse_yaml('a: [1]').a[0]", 1],
  ["regex_match('^[a-f]{4}-(x|y)\\d+$', random('[a-f]{4}-(x|y)\\d+'))", true],
  ["trim('--a-b-', '-')", "a-b"],
  ["constructor || toString", undefined],
])("JMESPath %s", (text, value) => expect(search(text)).toEqual(value));

test("standard JMESPath agrees with the library's own interpreter", () => {
  const step = fc.constantFrom(
    ".a",
    ".b",
    "[0]",
    "[-1]",
    "[]",
    "[*]",
    ".*",
    "[?a]",
    "[?b == `1`]",
    " | @",
    " || b",
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(1, 2, true, null),
      fc.array(tie("tree"), { maxLength: 3 }),
      fc.record({ a: tie("tree"), b: tie("tree") }, { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 4 }), tree, tree, (steps, a, b) => {
      const [text, data] = [`a${steps.join("")}`, { a, b } as any];
      expect(search(text, data) ?? null).toEqual(TreeInterpreter.search(compile(text), data));
    }),
    seed,
  );
});

test("wildcards, quantities and diffs keep their laws", () => {
  const text = (chars: string) =>
    fc.string({ unit: fc.constantFrom(...chars.split("")), maxLength: 8 });
  const asRegex = (pattern: string) =>
    new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`);
  fc.assert(
    fc.property(text("ab*?"), text("ab*"), (p, s) => wildcard(p, s) === asRegex(p).test(s)),
    seed,
  );
  fc.assert(
    fc.property(
      fc.bigInt(-(10n ** 20n), 10n ** 20n),
      fc.constantFrom("decimal", "binary", "exponent"),
      (nanos, format) => parseQuantity(formatQuantity({ nanos, format }))?.nanos === nanos,
    ),
    seed,
  );
  const map = fc.dictionary(text("a/~"), fc.oneof(fc.nat(2), fc.array(fc.nat(2))), {
    noNullPrototype: true,
  });
  fc.assert(
    fc.property(map, map, (before, after) => {
      const copy = structuredClone(before);
      applyPatch(copy, diff(before, after) as any);
      expect(copy).toEqual(after);
    }),
    seed,
  );
});

test.each([
  ["Pod", "* * Pod "],
  ["v1/Pod", "* v1 Pod "],
  ["Pod/exec", "* * Pod exec"],
  ["Pod.exec", "* * Pod exec"],
  ["*/status", "* * * status"],
  ["*/*", "* * * *"],
  ["v1/Pod/exec", "* v1 Pod exec"],
  ["*/v1/Pod", "* v1 Pod "],
  ["cert-manager.io/*/Issuer", "cert-manager.io * Issuer "],
  ["apps/v1/Deployment/scale", "apps v1 Deployment scale"],
])("the kind %s", (text, parts) => {
  const { group, version, kind, subresource } = parseKind(text);
  expect([group, version, kind, subresource].join(" ")).toBe(parts);
});

describe("mutation", () => {
  const containers = [
    { name: "a", image: "x:latest" },
    { name: "b", image: "y:1" },
  ];
  const mutated = (mutate: object, object = pod({ containers })) =>
    run(policyOf({ mutate }), object);

  test("a conditional item patches the elements that satisfy it, and the input stays as it was", () => {
    const patchStrategicMerge = { spec: { containers: [{ "(image)": "*:1", "+(tty)": true }] } };
    expect(mutated({ patchStrategicMerge }).object.spec.containers).toEqual([
      { ...containers[1], tty: true },
      containers[0],
    ]);
    expect(containers[1]).toEqual({ name: "b", image: "y:1" });
  });

  test("foreach keeps the order, and {{ @ }} is the value in place", () => {
    const patchStrategicMerge = {
      spec: { containers: [{ name: "{{ element.name }}", image: "hub/{{ element.image }}" }] },
    };
    const { object } = mutated({
      foreach: [{ list: "request.object.spec.containers", patchStrategicMerge }],
    });
    expect(object.spec.containers.map((one: any) => one.image)).toEqual([
      "hub/x:latest",
      "hub/y:1",
    ]);
    expect(
      mutated({ patchStrategicMerge: { metadata: { name: "{{ to_upper(@) }}-1" } } }).object
        .metadata.name,
    ).toBe("WEB-1");
  });

  test("JSON patches are lenient, and one that breaks leaves the object alone", () => {
    const patch = "- {op: add, path: /spec/a/-/b, value: 1}\n- {op: remove, path: /spec/none}";
    expect(mutated({ patchesJson6902: patch }).object.spec.a).toEqual([{ b: 1 }]);
    const broken = mutated({
      patchesJson6902: `${patch}\n- {op: replace, path: /spec/none, value: 1}`,
    });
    expect([broken.status, broken.object.spec.a]).toEqual(["error", undefined]);
  });
});

describe("podSecurity", () => {
  const risky = pod({
    hostPID: true,
    containers: [
      { name: "a", image: "tool:1", securityContext: { capabilities: { add: ["SYS_ADMIN"] } } },
    ],
  });
  const judge = (exclude: object[], level = "baseline") =>
    run(policyOf({ validate: { podSecurity: { level, exclude } } }), risky);
  const capabilities = { controlName: "Capabilities", images: ["tool*"] };

  test("names each control, and exclusions forgive only what they name", () => {
    expect(judge([]).message).toMatch(
      /Host Namespaces: spec.hostPID is true; Capabilities: .* is SYS_ADMIN/,
    );
    const hosts = { controlName: "Host Namespaces" };
    expect(judge([hosts, capabilities]).status).toBe("pass");
    expect(judge([hosts, { controlName: "Capabilities" }]).status).toBe("fail");
    expect(judge([hosts, { ...capabilities, values: ["NET_RAW"] }]).status).toBe("fail");
    expect(judge([hosts, capabilities], "restricted").message).toContain("Running as Non-root");
  });
});

test("an exception skips the rules and objects that it names", () => {
  const exception = (name: string) => ({
    apiVersion: "kyverno.io/v2",
    kind: "PolicyException",
    metadata: { name: "e" },
    spec: {
      exceptions: [{ policyName: "p", ruleNames: ["r*"] }],
      match: matching("Pod", { names: [name] }),
    },
  });
  const policy = policyOf({ validate: { deny: {} } });
  expect(run([policy, exception("w*")]).status).toBe("skip");
  expect(run([policy, exception("db")]).status).toBe("fail");
});

test.each<[object, RegExp]>([
  [{ verifyImages: [{}] }, /rule r: verifyImages: image verification is not supported/],
  [{ validate: { patern: {} } }, /rule r: .*(patern|needs one of)/],
  [{ validate: denyIf("{{ nope(request) }}", "Equals", 1) }, /rule r: .*no function nope/],
  [{ validate: denyIf(1, "Like", 1) }, /no operator Like/],
  [
    { validate: denyIf("{{ request.userInfo.username }}", "Equals", 1) },
    /set spec.background to false/,
  ],
  [{ context: [{ name: "x", imageRegistry: {} }], validate: { deny: {} } }, /uses imageRegistry/],
  [{ match: matching("pod"), validate: { deny: {} } }, /"pod" is not a kind/],
  [{ match: {}, validate: { deny: {} } }, /names no kind/],
])("the rule %j is refused", (rule, message) => {
  expect(() => compilePolicy(policyOf(rule))).toThrow(message);
});
