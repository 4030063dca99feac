import "./history.css";

export function Timeline() {
  return null;
}
