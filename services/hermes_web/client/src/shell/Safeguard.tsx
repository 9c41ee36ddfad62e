import { Component, type ReactNode } from "react";
import { Problem } from "../components/Loaded";

/** A view that throws takes only itself down, and the rest of the page still works. */
export class Safeguard extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    const { error } = this.state;
    return error ? <Problem error={`This view cannot be shown. ${error}`} /> : this.props.children;
  }
}
