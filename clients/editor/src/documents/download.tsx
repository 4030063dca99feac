import "./documents.css";

export function DownloadButton() {
  return null;
}
