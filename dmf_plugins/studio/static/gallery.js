// The effects. Its value is what is picked: NAME[:VARIANT], with spaces between.
import { follow, make, refill } from "./common.js";

const EMPTY = "No effect is installed. Make one under Create, or run: dmf effects search";

export function mount({ element, props, trigger, watch }) {
  const grid = make("div", { className: "cards" });
  const variants = make("div", { className: "variants" });
  element.append(make("h2", {}, "Effect"), grid, variants);
  const picked = () =>
    new Map(
      (props.value || "")
        .split(" ")
        .filter(Boolean)
        .map((item) => item.split(":")),
    );

  function pick(effects) {
    props.value = [...effects].map((item) => item.filter(Boolean).join(":")).join(" ");
    show();
    trigger("input");
  }

  function toggled(name) {
    const effects = picked();
    if (!effects.delete(name)) effects.set(name);
    return effects;
  }

  function card({ name, title, summary, picture }) {
    const [on, count] = [picked().has(name), picked().size];
    const alone = make(
      "button",
      {
        title: summary,
        ariaLabel: title,
        ariaPressed: on,
        onclick: () => pick([[name, picked().get(name)]]),
      },
      picture ? make("img", { src: picture, alt: "" }) : make("div", { className: "blank" }),
      make("span", {}, title),
    );
    const action = `${on ? "Remove" : "Add"} ${title}`;
    const stack = make("button", { className: "stack", title: action, ariaLabel: action }, on ? "✓" : "+");
    stack.disabled = on ? count === 1 : count >= props.most;
    stack.onclick = () => pick(toggled(name));
    return make("div", { className: on ? "card on" : "card" }, alone, stack);
  }

  function choices({ name, title, summary, variants }) {
    const current = picked().get(name) ?? variants[0];
    const chips = variants.map((word) =>
      make(
        "button",
        {
          ariaLabel: `${title}: ${word}`,
          ariaPressed: word === current,
          onclick: () => pick(picked().set(name, word)),
        },
        word,
      ),
    );
    return make("div", {}, make("span", {}, summary), ...(chips.length > 1 ? chips : []));
  }

  function show() {
    refill(grid, props.cards.map(card));
    refill(variants, props.cards.filter(({ name }) => picked().has(name)).map(choices));
    if (!props.cards.length && props.loaded) variants.append(EMPTY);
  }

  follow(watch, ["value", "cards", "loaded"], show);
}
