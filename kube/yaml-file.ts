import { readFile, stat } from "node:fs/promises";
import { Composer, type Document, Lexer, LineCounter, Parser, type Tags } from "yaml";
import { messageOf, SetupError } from "../operator/errors.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_NESTING = 500;

/** Kubernetes reads YAML 1.1, in which `yes` is true and 0644 is octal, but keeps times as text. */
function withoutTimes(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag === "string" || !(tag.tag.endsWith(":timestamp") || tag.format === "TIME"),
  );
}

/** Drives the library's stages by hand, because it has no limit on nesting of its own. */
function* parse(text: string, lines: LineCounter): Generator<Document.Parsed> {
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer({ version: "1.1", customTags: withoutTimes, logLevel: "error" });
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) yield* composer.next(token);
    if (parser.stack.length > MAX_NESTING)
      throw new Error(`it nests more than ${MAX_NESTING} levels deep`);
  }
  for (const token of parser.end()) yield* composer.next(token);
  yield* composer.end(true);
}

/** The documents of a YAML or JSON file, less the empty ones. An error never quotes the file, which may hold secrets. */
export async function readDocuments(file: string): Promise<unknown[]> {
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error("it is over 64 MiB; split it");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    const lines = new LineCounter();
    const values = Array.from(
      parse(text.replace(/\r(?!\n)/g, "\n"), lines),
      (document): unknown => {
        const [error] = document.errors;
        if (error) throw new Error(`line ${lines.linePos(error.pos[0]).line}: ${error.message}`);
        return document.toJS();
      },
    );
    return values.filter((value) => value !== null);
  } catch (error) {
    const notUtf8 = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new SetupError(
      `${file} cannot be read: ${notUtf8 ? "it is not UTF-8; save it as that" : messageOf(error)}`,
    );
  }
}
