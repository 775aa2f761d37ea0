import fc from "fast-check";

/** Corners of the language and of Kubernetes' libraries. The API server says what each should give. */
export const CHOSEN = String.raw`
has(object.metadata.name.x) || object.spec.containers[0].image.?x.hasValue()
object.spec.?securityContext.runAsUser.orValue(5) == 5
object.spec.containers[?1].name.orValue('') == 'side'
object.metadata.labels.exists(k, v, k == 'tier' && v != '')
object.metadata.labels.transformMap(k, v, size(v)).all(k, n, n < 5)
{'k': dyn(null)}.?k.absent.hasValue() || {true: dyn(0)}[?true].absent.hasValue()
object.spec.terminationGracePeriodSeconds / 7 == 4 && -7 % 3 == -1
9223372036854775807 + object.spec.terminationGracePeriodSeconds > 0
object.spec.terminationGracePeriodSeconds + 1.0 > 0.0
object.spec.terminationGracePeriodSeconds == 30.0
quantity(object.spec.containers[0].resources.limits.memory).isGreaterThan(quantity('0.1Gi'))
quantity('1.5Gi').add(quantity('512Mi')).sub(1).asInteger() == 2147483647
quantity('50m').isInteger() || isQuantity('1K') || isQuantity('1 Mi')
isQuantity('Mi') && quantity('1Gi').add(quantity('512Mi')).sub(1).asInteger() == 1610612735
['1000m', '1.0', '1.2345k', '1Pi', '100Ti', '10E'].exists(q, quantity(q).isInteger())
['1.5k', '99Ti', '0', '1e3', '-7'].all(q, quantity(q).isInteger())
quantity('1k') == quantity('1000') && sign(quantity('-1m')) == -1
quantity('1e3').asApproximateFloat() == 1000.0
url('https://u@Example.com:443/a b?k=1&k=2').getHost() == 'Example.com:443'
url('https://[::1]:80/a b').getHostname() == '::1' && url('/a b').getEscapedPath() == '/a%20b'
url('https://a/?k=1&k=2').getQuery()['k'] == ['1', '2'] && url('https://a').getPort() == ''
isURL('example.com') || isURL('') || isURL('https://a:b') || isURL('../a')
isIP('01.2.3.4') || isIP('::ffff:1.2.3.4') || isIP('fe80::1%eth0') || isIP('1.2.3')
ip.isCanonical('2001:db8::1') && !ip.isCanonical('2001:DB8:0::1') && ip('::1').isLoopback()
ip('10.0.0.1').isGlobalUnicast() && ip('224.0.0.1').isLinkLocalMulticast() && ip('::').family() == 6
cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/8').containsIP('::1')
string(cidr('192.168.1.77/20').masked()) == '192.168.0.0/20' && isCIDR('10.0.0.1/8')
isCIDR('10.0.0.0/33') || isCIDR('10.0.0.0')
semver('1.2.3').isLessThan(semver('1.10.0')) && !isSemver('v1.2.3') && isSemver('v1.2', true)
format.dns1123Label().validate(object.metadata.labels.tier).hasValue()
format.named('qualifiedName').value().validate('a.b/c_d').hasValue()
'a1b22'.findAll('[0-9]*') == ['', '1', '22'] && 'ab'.find('x') == ''
'héllo😀'.size() == 6 && 'héllo😀!'.indexOf('!') == 6 && 'aXb'.split('') == ['a', 'X', 'b']
'%s has %d'.format([object.kind, size(object.spec.containers)]) == 'Pod has 1'
string(1.5) + string(1e21) + string(2.0) == '1.51e+212'
string(1234567.0 * 1000000.0) == '1.234567e+12' && string(999999.0) == '999999'
[3, 1].min() + [3, 1].max() + [3, 1].sum() == 8 && [1, 2].isSorted() && [1, 2, 1].lastIndexOf(1) == 2
sets.intersects(object.spec.containers.map(c, c.name), ['side'])
duration('90m').getHours() == 1 && timestamp('2030-03-01T00:30:00Z').getDate('-01:00') == 28
request.operation == 'CREATE' && oldObject == null && namespaceObject.metadata.name == request.namespace
`
  .trim()
  .split("\n");

type Type = "bool" | "int" | "text" | "list";

/** For each type, its leaves and its forms. `$int` stands for any expression of that type. */
const GRAMMAR: Record<Type, [leaves: string[], forms: string[]]> = {
  bool: [
    ["true", "false", "has(object.spec.securityContext.runAsUser)", "object.spec.hostNetwork"],
    [
      "!$bool",
      "($bool && $bool)",
      "($bool || $bool)",
      "($int < $int)",
      "($int == $int)",
      "($text >= $text)",
      "($text in $list)",
      "($list == $list)",
      "$text.startsWith($text)",
      "$text.matches('^[a-c].*[^0-9]$')",
      "$list.all(x, size(x) > $int)",
      "$list.exists(x, x == $text || $bool)",
      "$list.exists_one(x, x.contains($text))",
      "sets.contains($list, $list)",
    ],
  ],
  int: [
    [
      "0",
      "1",
      "3",
      "(-2)",
      "object.spec.securityContext.runAsUser",
      "object.spec.?securityContext.?runAsUser.orValue(2)",
    ],
    [
      "($int + $int)",
      "($int * $int)",
      "($int / $int)",
      "($int % $int)",
      "size($text)",
      "size($list)",
      "$list.indexOf($text)",
      "($bool ? $int : $int)",
    ],
  ],
  text: [
    [
      "''",
      "'app'",
      "'a,b'",
      "'É😀'",
      "object.metadata.labels.tier",
      "object.spec.containers[0].image",
      "object.metadata.labels[?'tier'].orValue('b')",
    ],
    [
      "($text + $text)",
      "$list[$int]",
      "$text.substring($int)",
      "$text.upperAscii()",
      "$text.replace($text, $text)",
      "$list.join($text)",
      "string($int)",
    ],
  ],
  list: [
    [
      "['app', 'b']",
      "object.spec.containers.map(c, string(c.name))",
      "object.spec.containers[0].args",
    ],
    [
      "($list + $list)",
      "[string($text)]",
      "$text.split($text)",
      "$list.filter(y, y != $text)",
      "$list.map(y, y + string($text))",
    ],
  ],
};

function expression(type: Type, depth: number): fc.Arbitrary<string> {
  const [leaves, forms] = GRAMMAR[type];
  const fill = (form: string) =>
    fc
      .tuple(
        ...form
          .split(/\$(bool|int|text|list)/)
          .map((part, index) =>
            index % 2 ? expression(part as Type, depth - 1) : fc.constant(part),
          ),
      )
      .map((parts) => parts.join(""));
  const choices = depth === 0 ? leaves : depth > 2 ? forms : [...leaves, ...forms];
  return fc.constantFrom(...choices).chain(fill);
}

export function generated(seed: number, count: number) {
  return fc.sample(fc.noBias(expression("bool", 3)), { seed, numRuns: count });
}
