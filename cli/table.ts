/** Names and errors come from users, and must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

/** Aligned columns, as kubectl prints them. */
export function formatTable<T>(
  rows: readonly T[],
  columns: Record<string, (row: T) => string | number | undefined>,
): string {
  const cells = [
    Object.keys(columns),
    ...rows.map((row) => Object.values(columns).map((cell) => printable(String(cell(row) ?? "-")))),
  ];
  const widths = Object.keys(columns).map((_, column) =>
    cells.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0),
  );
  return cells
    .map((line) =>
      line
        .map((text, column) => text.padEnd(widths[column] ?? 0))
        .join("   ")
        .trimEnd(),
    )
    .join("\n");
}

export function shortened(text: string | undefined, most: number): string | undefined {
  return text !== undefined && text.length > most ? `${text.slice(0, most)}...` : text;
}
