// A row of tabs. Which one is in view is the page's own affair.
import { button } from "./dom.js";
import { redraw } from "./store.js";

export function tabs(parent, titles, first) {
  const names = Object.keys(titles);
  const row = { chosen: names.includes(first) ? first : names[0], choose };
  const buttons = names.map((name) =>
    Object.assign(
      button(titles[name], () => choose(name), ""),
      { role: "tab" },
    ),
  );
  const mark = () => buttons.forEach((one, index) => (one.ariaSelected = names[index] === row.chosen));

  function choose(name) {
    row.chosen = name;
    mark();
    redraw();
  }

  parent.append(...buttons);
  mark();
  return row;
}
