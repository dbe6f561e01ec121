// The effects to pick from.
import { labelled, make, refill, say } from "./dom.js";
import { controlsOf, face, picks, withPicks } from "./order.js";
import { change, follow, store } from "./store.js";

const EMPTY = "No effect is installed. Make one under Create, or run: dmf effects search";

export function mountGallery(element) {
  const [heading, grid] = [make("h2"), make("div", { className: "cards" })];
  element.append(heading, grid);
  follow(({ effects }) => {
    say(heading, face() ? `Effect for face ${face()}` : "Effect");
    refill(grid, effects, () => (effects.length ? effects.map(card) : [make("p", {}, EMPTY)]));
    for (const each of grid.children) each.show?.();
  });
}

function card({ name, title, summary, picture }) {
  const own = () => ({ effect: name, face: face(), controls: controlsOf(name) });
  const others = () => picks().filter((pick) => pick.effect !== name);
  const isOn = () => others().length < picks().length;
  const alone = make(
    "button",
    { title: summary, ariaLabel: title, onclick: () => change("edit", withPicks([own()])) },
    picture ? make("img", { src: picture, alt: "" }) : make("div", { className: "blank" }),
    make("span", {}, title),
  );
  const stack = make("button", { className: "stack" });
  stack.onclick = () => change("edit", withPicks(isOn() ? others() : [...others(), own()]));
  const element = make("div", { className: "card" }, alone, stack);

  function show() {
    const on = (alone.ariaPressed = isOn());
    element.classList.toggle("on", on);
    say(labelled(stack, `${on ? "Remove" : "Add"} ${title}`), on ? "✓" : "+");
    stack.disabled = on ? !others().length && !face() : picks().length >= store.facts.most_stacked;
  }

  return Object.assign(element, { show });
}
