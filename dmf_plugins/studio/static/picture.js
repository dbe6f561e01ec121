import { follow, make } from "./common.js";

export function mount({ element, props, watch }) {
  const picture = make("img", { alt: props.caption });
  picture.onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : picture.requestFullscreen?.();
  const figure = make("figure", {}, picture, make("figcaption", {}, props.caption));
  element.append(figure);
  follow(watch, "value", () => {
    figure.hidden = !props.value;
    if (props.value) picture.src = props.value;
  });
}
