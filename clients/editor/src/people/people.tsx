import "./people.css";

export function People() {
  return null;
}
