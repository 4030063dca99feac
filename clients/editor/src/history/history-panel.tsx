import "./history.css";

export function HistoryPanel() {
  return null;
}
