// Reads and changes the picks of the Edit tab's form. A pick is what one `--effect` says.
import { form } from "./store.js";

// The face whose effects the page shows, or null while all have the same.
export const face = () => (form("edit").faces === "each" ? form("edit").person : null);
export const picks = () => form("edit").picks.filter((pick) => pick.face === face());

// Picks that are made by hand take the place of the prompt.
export const withPicks = (own) => ({
  picks: [...form("edit").picks.filter((pick) => pick.face !== face()), ...own],
  prompt: "",
});

export const controlsOf = (effect) => picks().find((pick) => pick.effect === effect)?.controls ?? {};

// A control that is set to null goes back to the effect's own.
export function withControls(effect, changes) {
  const entries = Object.entries({ ...controlsOf(effect), ...changes }).filter(([, value]) => value !== null);
  const controls = Object.fromEntries(entries);
  return withPicks(picks().map((pick) => (pick.effect === effect ? { ...pick, controls } : pick)));
}
