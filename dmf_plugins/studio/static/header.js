import { follow, make, setAddress } from "./common.js";

export function mount({ element, props, watch }) {
  const icon = make("img", { src: "/studio/static/icon.svg", alt: "" });
  element.append(make("header", {}, icon, make("h1", {}, props.title), make("p", {}, props.tagline)));
  follow(watch, "value", () => props.value && setAddress(props.value));
}
