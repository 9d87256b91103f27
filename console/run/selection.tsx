import { createContext, type ReactNode, use } from "react";
import type { Gap, Result } from "../../src/core/run.ts";
import { Scripted } from "../parts/scripted.ts";

/** What a cell or a row opens to. */
export interface Selection {
  title: string;
  results: Result[];
  gaps?: Gap[];
}

export const Select = createContext((_selection: Selection) => {});

interface Props {
  selection: Selection;
  className?: string;
  label?: string;
  children: ReactNode;
}

/** Opens the evidence behind what it shows. */
export function Opener({ selection, className = "link", label, children }: Props) {
  const select = use(Select);
  if (!use(Scripted)) {
    return (
      <span className={className}>
        {children}
        {label && <span className="unseen">{label}</span>}
      </span>
    );
  }
  return (
    <button
      type="button"
      className={className}
      aria-haspopup="dialog"
      aria-label={label}
      title={label}
      onClick={() => select(selection)}
    >
      {children}
    </button>
  );
}

export function ResultLink({ result, children }: { result: Result; children?: ReactNode }) {
  return (
    <Opener selection={{ title: result.target, results: [result] }}>
      {children ?? result.target}
    </Opener>
  );
}
