import type { ReactNode } from "react";
import { Scroller } from "./layout.tsx";
import { Paged } from "./paged.tsx";

interface Props<T> {
  rows: T[];
  /** Each heading with what its cells show. */
  columns: Record<string, (row: T) => ReactNode>;
  size?: number;
  whole?: boolean;
}

export function Table<T>({ rows, columns, size = 25, whole }: Props<T>) {
  if (rows.length === 0) return null;
  return (
    <Paged items={rows} size={size} whole={whole}>
      {(shown) => (
        <Scroller>
          <table className="table">
            <thead>
              <tr>
                {Object.keys(columns).map((heading) => (
                  <th key={heading} scope="col">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={index}>
                  {Object.entries(columns).map(([heading, cell]) => (
                    <td key={heading}>{cell(row)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
    </Paged>
  );
}
