// A ring on the preview for each effect that can be moved. Its middle drags, and the knob on its rim sizes.
import { make, refill } from "./dom.js";
import { clamp, draggable } from "./dragging.js";
import { controlsOf, face, picks, withControls } from "./order.js";
import { follow, store } from "./store.js";

const RING = 0.7; // face widths across, at the effect's own size

export function mountHandles(area) {
  let handles = [];
  follow(({ edit }) => {
    const isPicked = (handle) =>
      handle.face === face() && picks().some((pick) => pick.effect === handle.effect);
    handles = (edit.preview.made?.handles ?? []).filter(isPicked);
    const names = handles.map((handle) => handle.effect);
    refill(area, names, () => names.map((name, index) => ring(area, name, () => handles[index])));
    for (const each of area.children) each.show();
  });
}

function ring(area, name, handle) {
  const { title, controls } = store.state.effects.find((card) => card.name === name);
  const now = () => ({ x: 0, y: 0, size: 1, ...controlsOf(name) });
  const within = (control, value) => clamp(value, controls[control].least, controls[control].most);
  const middle = () => handle().axes.map(([a, b], axis) => handle().origin[axis] + a * now().x + b * now().y);
  const mover = make("div", { className: "mover", title: `Move ${title}` });
  const sizer = make("div", { className: "sizer", title: `Size ${title}` });
  const element = make("div", { className: "ring" }, mover, sizer);

  draggable(mover, area, "edit", (from) => {
    const [{ x, y }, [[a, b], [c, d]]] = [now(), handle().axes];
    const determinant = a * d - b * c || 1e-9;
    return (to) => {
      const [right, down] = [to[0] - from[0], to[1] - from[1]];
      const moved = [x + (d * right - b * down) / determinant, y + (a * down - c * right) / determinant];
      return withControls(name, { x: within("x", moved[0]), y: within("y", moved[1]) });
    };
  });
  draggable(sizer, area, "edit", (from) => {
    const [{ size }, [x, y]] = [now(), middle()];
    const reach = (place) => Math.hypot(place[0] - x, place[1] - y);
    return (to) => withControls(name, { size: within("size", (size * reach(to)) / (reach(from) || 1)) });
  });

  function show() {
    const [x, y] = middle();
    element.style.setProperty("--x", x);
    element.style.setProperty("--y", y);
    element.style.setProperty("--across", RING * handle().scale * now().size);
  }

  return Object.assign(element, { show });
}
