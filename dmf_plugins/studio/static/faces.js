// The numbered faces of an upload. Its value is the chosen numbers, with commas between.
import { follow, make, refill } from "./common.js";

export function mount({ element, props, trigger, watch }) {
  const row = make("div", { className: "portraits" });
  element.append(row);
  const chosen = () => new Set((props.value || "").split(",").filter(Boolean).map(Number));

  function toggle(number) {
    const numbers = chosen();
    if (!numbers.delete(number)) numbers.add(number);
    props.value = [...numbers].join(",");
    show();
    trigger("input");
  }

  const portrait = ({ number, picture }) =>
    make(
      "button",
      { ariaLabel: `Face ${number}`, ariaPressed: chosen().has(number), onclick: () => toggle(number) },
      make("img", { src: picture, alt: "" }),
      make("span", {}, String(number)),
    );
  const show = () => refill(row, props.portraits.map(portrait));
  follow(watch, ["value", "portraits"], show);
}
