/**
 * A test for names against users' patterns, in which `*` stands for any text and all else,
 * such as the braces of "GET /projects/{id}", for itself.
 */
export function matcher(patterns: readonly string[]): (name: string) => boolean {
  const split = patterns.map((pattern) => pattern.split("*"));
  return (name) => split.some((parts) => matches(parts, name));
}

/** Leftmost matching of each piece takes linear time, where a regular expression could backtrack. */
function matches([first = "", ...rest]: string[], name: string): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const piece of rest) {
    const at = name.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}
