import "./view.css";

export function Viewport() {
  return null;
}
