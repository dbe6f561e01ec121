// A sticker, or a box that stands for a model, to drag over a face.
import { make } from "./dom.js";
import { clamp, draggable } from "./dragging.js";
import { change, follow, form } from "./store.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 0.02;

export function mountPlace(element) {
  const [face, sticker] = ["A face", ""].map((alt) => make("img", { alt, draggable: false }));
  const art = make(
    "div",
    { className: "art", tabIndex: 0, role: "img", ariaLabel: "Your art. Arrow keys move it." },
    sticker,
  );
  const board = make("div", { className: "board" }, face, art);
  element.append(make("figure", {}, board, make("figcaption", {}, "Drag it into place")));
  let scene;
  const onBoard = () =>
    [form("create").x, form("create").y].map((length, axis) => scene.origin[axis] + length * scene.scale);

  function movedTo(place) {
    const [x, y] = place.map(
      (share, axis) => (Math.min(Math.max(share, 0), 1) - scene.origin[axis]) / scene.scale,
    );
    return { x: clamp(x, -2.5, 2.5), y: clamp(y, -2.5, 2.5) };
  }

  draggable(board, board, "create", (from, down) => {
    const grip = from.map((share, axis) => (art.contains(down.target) ? share - onBoard()[axis] : 0));
    return (to) => movedTo(to.map((share, axis) => share - grip[axis]));
  });
  art.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    change(
      "create",
      movedTo(onBoard().map((share, axis) => share + KEY_STEP * scene.scale * ARROWS[event.key][axis])),
    );
  };

  follow(({ create }) => {
    const earlier = scene;
    board.hidden = !(scene = create.board.made);
    if (!scene) return;
    if (scene.face !== earlier?.face) face.src = scene.face;
    if (scene.sticker && scene.sticker !== earlier?.sticker) sticker.src = scene.sticker;
    sticker.hidden = !scene.sticker;
    art.hidden = !scene.current;
    [art.style.left, art.style.top] = onBoard().map((share) => `${100 * share}%`);
    art.style.width = `${100 * scene.scale * form("create").width}%`;
    art.style.rotate = `${form("create").rotate}deg`;
  });
}
