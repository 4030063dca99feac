import "./people.css";

export function ShareButton() {
  return null;
}
