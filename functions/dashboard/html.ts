import escapeHtml from "escape-html";

/** Markup that we wrote. Anything else that reaches a page is escaped. */
export class Html {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (typeof content === "object") return content.map(render).join("");
  return content === false || content === undefined ? "" : escapeHtml(String(content));
}

export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(markup.map((part, position) => part + render(contents[position])).join(""));
}
