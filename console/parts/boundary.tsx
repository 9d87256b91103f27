import { Component, type ReactNode } from "react";
import { Notice } from "./layout.tsx";

/** Keeps one part that cannot be drawn, as of a run imported from elsewhere, from blanking the page. */
export class Boundary extends Component<{ children: ReactNode }> {
  override state = { broken: false };

  static getDerivedStateFromError() {
    return { broken: true };
  }

  override render() {
    if (!this.state.broken) return this.props.children;
    return (
      <Notice tone="inconclusive">This part cannot be drawn. The run's JSON has it all.</Notice>
    );
  }
}
