// Before and after, with a divider to drag: the preview, or the rendered video while that is current.
import { button, make, say } from "./dom.js";
import { isCurrent } from "./download.js";
import { mountHandles } from "./handles.js";
import { loadPlayer } from "./player.js";
import { follow, redraw, unconfirmed } from "./store.js";

export function mountViewer(element) {
  const [layers, handles] = ["layers", "handles"].map((className) => make("div", { className }));
  const divider = make("input", {
    type: "range",
    min: 0,
    max: 100,
    step: 0.5,
    value: 15,
    ariaLabel: "Before and after",
  });
  const tags = ["Before", "After"].map((word) => make("span", { className: `tag ${word}` }, word));
  const comparing = make(
    "div",
    { className: "comparing" },
    make("div", { className: "line" }),
    ...tags,
    divider,
  );
  const waiting = make("span", { className: "tag waiting" });
  const frame = make("div", { className: "frame" }, layers, comparing, handles, waiting);
  const [controls, other] = [make("div", { className: "row" }), button("", turn)];
  const screen = make(
    "div",
    { className: "screen" },
    frame,
    make("div", { className: "controls" }, controls, other),
  );
  element.append(screen);
  divider.oninput = () => frame.style.setProperty("--split", `${divider.value}%`);
  divider.oninput();
  mountHandles(handles);
  // `setAside` is the result that the visitor has left for the preview.
  let [wanted, player, playable, setAside, moment] = [];

  function turn() {
    setAside = setAside === playable ? null : playable;
    redraw();
  }

  function forget() {
    wanted = player = null;
    layers.replaceChildren();
  }

  // A picture that fails to load has been replaced on the server by a newer one, which is on its way.
  async function present(address, load) {
    if (wanted === address) return;
    wanted = address;
    const loaded = await load().catch(() => null);
    if (wanted !== address) return;
    if (!loaded) return void (playable === address ? turn() : (wanted = null));
    player = loaded.addOriginal && loaded;
    layers.replaceChildren(...loaded.layers);
    controls.replaceChildren(...(loaded.controls ?? []));
    frame.style.setProperty("--aspect", loaded.aspect);
    redraw();
  }

  follow(({ edit: { footage, preview, result, original, order } }) => {
    playable = result.made?.plays && isCurrent(result.made) ? result.made.link : null;
    if (order.moment !== (moment ?? order.moment)) setAside = playable;
    moment = order.moment;
    const plays = playable && setAside !== playable;
    if (plays) present(playable, () => loadPlayer(playable));
    else if (preview.made) present(preview.made.after, () => loadPictures(preview.made));
    else forget();
    if (original.made) player?.addOriginal(original.made.link);

    const outdated = !plays && (!preview.made?.current || unconfirmed("edit").length > 0);
    screen.hidden = !footage;
    screen.ariaBusy = outdated || wanted !== layers.firstElementChild?.getAttribute("src");
    say(waiting, !plays && preview.busy && `Previewing${preview.percent ? `, ${preview.percent}%` : "…"}`);
    comparing.hidden = layers.children.length < 2;
    handles.hidden = !!player;
    other.parentElement.hidden = !playable;
    say(other, plays ? "Preview" : "Play the result");
  });
}

async function loadPictures(addresses) {
  const layers = ["after", "before"]
    .filter((side) => addresses[side])
    .map((side) =>
      make("img", { src: addresses[side], className: side, alt: `The picture ${side} the edit` }),
    );
  await Promise.all(layers.map((picture) => picture.decode()));
  return { layers, aspect: layers[0].naturalWidth / layers[0].naturalHeight };
}
