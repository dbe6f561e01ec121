// A sticker to drag over a face. Its value is "x,y", in face widths from between the eyes.
import { follow, make } from "./common.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 0.02;

export function mount({ element, props, trigger, watch }) {
  const face = make("img", { alt: "A face", draggable: false });
  const sticker = make("img", {
    className: "art",
    alt: "The sticker. Arrow keys move it.",
    draggable: false,
    tabIndex: 0,
  });
  const board = make("div", { className: "board" }, face, sticker);
  element.append(make("figure", {}, board, make("figcaption", {}, "Drag the sticker into place")));
  let place = props.value.split(",").map(Number);

  function moveTo(target) {
    const { origin, scale } = props.scene;
    place = target.map((length, axis) =>
      Math.min(Math.max(length, -origin[axis] / scale), (1 - origin[axis]) / scale),
    );
    [sticker.style.left, sticker.style.top] = place.map(
      (length, axis) => `${100 * (origin[axis] + length * scale)}%`,
    );
  }

  function settle() {
    props.value = place.map((length) => length.toFixed(3)).join(",");
    trigger("input");
  }

  function pointed(event) {
    const { left, top, width } = board.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map(
      (pixels, axis) => (pixels / width - props.scene.origin[axis]) / props.scene.scale,
    );
  }

  board.onpointerdown = (down) => {
    const grip = pointed(down).map((length, axis) => (down.target === sticker ? length - place[axis] : 0));
    board.setPointerCapture(down.pointerId);
    board.onpointermove = (event) => moveTo(pointed(event).map((length, axis) => length - grip[axis]));
    board.onpointermove(down);
  };
  board.onlostpointercapture = () => {
    board.onpointermove = null;
    settle();
  };
  sticker.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    moveTo(place.map((length, axis) => length + KEY_STEP * ARROWS[event.key][axis]));
    settle();
  };
  follow(watch, "scene", () => {
    board.hidden = !props.scene;
    if (!props.scene) return;
    [face.src, sticker.src] = [props.scene.face, props.scene.sticker];
    board.style.setProperty("--face-width", props.scene.scale);
    moveTo(place);
  });
}
