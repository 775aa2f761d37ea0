import {
  type Alias,
  Composer,
  type Document,
  isAlias,
  isNode,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Tags,
  visit,
} from "yaml";

/** The most text that a file may hold, or that its aliases may stand for. */
export const MAX_BYTES = 64 * 1024 * 1024;

export class NestingError extends Error {}

/** Kubernetes reads YAML 1.1, in which `yes` is true and 0644 is octal, but keeps times as text. */
function withoutTimes(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag === "string" || !(tag.tag.endsWith(":timestamp") || tag.format === "TIME"),
  );
}

/** Drives the library's stages by hand, because it has no limit on nesting of its own. */
function* documentsIn(
  text: string,
  lines: LineCounter,
  maxNesting: number,
): Generator<Document.Parsed> {
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer({ version: "1.1", customTags: withoutTimes, logLevel: "error" });
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) yield* composer.next(token);
    if (parser.stack.length > maxNesting)
      throw new NestingError(`it nests more than ${maxNesting} levels deep`);
  }
  for (const token of parser.end()) yield* composer.next(token);
  yield* composer.end(true);
}

/**
 * Ties each alias to its anchor, and returns how much text they stand for. The library would search
 * the document for every one, and refuse the hundredth.
 */
function bindAliases(document: Document.Parsed): number {
  const anchors = new Map<string, Exclude<Node, Alias>>();
  const lengths = new Map<unknown, number>();
  let total = 0;
  visit(document, (_key, node, ancestors) => {
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (target && ancestors.includes(target))
        throw new Error(`the alias *${node.source} is inside its own anchor`);
      node.resolve = () => target;
      const length = lengths.get(target) ?? 0;
      total += length;
      for (const ancestor of ancestors) {
        const known = lengths.get(ancestor);
        if (known !== undefined) lengths.set(ancestor, known + length);
      }
    } else if (isNode(node) && node.anchor && node.range) {
      anchors.set(node.anchor, node);
      lengths.set(node, node.range[1] - node.range[0]);
    }
  });
  return total;
}

/** The values of every document, less the empty ones. An error never quotes the text. */
export function parseYaml(text: string, maxNesting: number): unknown[] {
  const lines = new LineCounter();
  const anchored = text.includes("&");
  let aliased = 0;
  const values = Array.from(documentsIn(text, lines, maxNesting), (document): unknown => {
    const [error] = document.errors;
    if (error) throw new Error(`line ${lines.linePos(error.pos[0]).line}: ${error.message}`);
    if (anchored) aliased += bindAliases(document);
    if (aliased > MAX_BYTES) throw new Error("its aliases stand for over 64 MiB");
    return document.toJS({ maxAliasCount: -1 });
  });
  return values.filter((value) => value !== null);
}
