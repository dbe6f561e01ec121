// Before and after, as pictures or as videos that play in step, with a divider to drag.
import { button, follow, make } from "./common.js";

const DRIFT_SECONDS = 0.25; // beyond this the original jumps; below, it runs faster or slower

export function mount({ element, props, watch }) {
  const layers = make("div", { className: "layers" });
  const divider = make("input", {
    type: "range",
    min: 0,
    max: 100,
    step: 0.5,
    value: 15,
    ariaLabel: "Before and after",
  });
  const tags = ["Before", "After"].map((word) => make("span", { className: `tag ${word}` }, word));
  const frame = make(
    "div",
    { className: "frame" },
    layers,
    make("div", { className: "line" }),
    ...tags,
    divider,
  );
  const controls = make("div", { className: "controls" });
  const root = make("div", { className: "screen", hidden: true }, frame, controls);
  element.append(root);
  divider.oninput = () => frame.style.setProperty("--split", `${divider.value}%`);
  divider.oninput();

  function present(after, before, width, height) {
    after.className = "after";
    if (before) before.className = "before";
    layers.replaceChildren(...[after, before].filter(Boolean));
    frame.style.setProperty("--aspect", width / height);
    frame.classList.toggle("alone", !before);
    root.hidden = false;
  }

  async function showPictures({ before, after }) {
    const pictures = [after, before].map(
      (src, index) => src && make("img", { src, alt: index ? "Before" : "After" }),
    );
    await Promise.all(pictures.map((picture) => picture?.decode()));
    if (props.value.after !== after) return;
    controls.replaceChildren();
    present(...pictures, pictures[0].naturalWidth, pictures[0].naturalHeight);
  }

  async function showVideo({ after }) {
    const player = make("video", { src: after, loop: true, playsInline: true, muted: true });
    await new Promise((resolve, reject) =>
      Object.assign(player, { onloadedmetadata: resolve, onerror: reject }),
    );
    if (props.value.after !== after) return;
    const play = button("Play", () => (player.paused ? player.play() : player.pause()));
    const sound = button("Unmute", () => (player.muted = !player.muted));
    const time = make("input", {
      type: "range",
      min: 0,
      max: player.duration,
      step: "any",
      value: 0,
      ariaLabel: "Time",
    });
    time.oninput = () => (player.currentTime = time.value);
    player.onplay =
      player.onpause =
      player.onseeking =
      player.ontimeupdate =
      player.onvolumechange =
        () => {
          play.textContent = player.paused ? "Play" : "Pause";
          sound.textContent = player.muted ? "Unmute" : "Mute";
          time.value = player.currentTime;
          keepInStep(player, layers.querySelector("video.before"));
        };
    controls.replaceChildren(play, time, sound);
    present(player, null, player.videoWidth, player.videoHeight);
    addOriginal();
    await player.play();
  }

  function addOriginal() {
    const player = layers.querySelector("video.after");
    if (!player || !props.unedited || layers.children.length > 1) return;
    const original = make("video", {
      src: props.unedited,
      loop: true,
      playsInline: true,
      muted: true,
      className: "before",
    });
    layers.append(original);
    frame.classList.remove("alone");
    keepInStep(player, original);
  }

  // A picture that fails to load has been replaced on the server by a newer one, which is on its way.
  follow(
    watch,
    "value",
    () => props.value?.after && (props.value.video ? showVideo : showPictures)(props.value).catch(() => {}),
  );
  watch("unedited", addOriginal);
}

function keepInStep(player, original) {
  if (!original) return;
  const behind = player.currentTime - original.currentTime;
  if (player.paused ? behind : Math.abs(behind) > DRIFT_SECONDS) original.currentTime = player.currentTime;
  original.playbackRate = Math.abs(behind) > DRIFT_SECONDS ? 1 : 1 + 3 * behind;
  if (player.paused) original.pause();
  else original.play().catch(() => {});
}
