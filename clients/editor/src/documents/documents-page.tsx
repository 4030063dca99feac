import "./documents.css";

export function DocumentsPage() {
  return null;
}
