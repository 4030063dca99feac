import "./tools.css";

export function Toolbar() {
  return null;
}
