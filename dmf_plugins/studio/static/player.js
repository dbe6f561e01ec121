// Plays a result, with its original in step beside it.
import { button, make } from "./dom.js";

const DRIFT_SECONDS = 0.25; // beyond this the original jumps; below, it runs faster or slower

const video = (src, className) =>
  make("video", { src, className, loop: true, playsInline: true, muted: true });

export async function loadPlayer(address) {
  const player = video(address, "after");
  await new Promise((onloadedmetadata, onerror) => Object.assign(player, { onloadedmetadata, onerror }));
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
  let original;

  function show() {
    play.textContent = player.paused ? "Play" : "Pause";
    sound.textContent = player.muted ? "Unmute" : "Mute";
    time.value = player.currentTime;
    if (original) keepInStep(player, original);
  }

  function addOriginal(src) {
    if (original) return;
    player.after((original = video(src, "before")));
    show();
  }

  for (const event of ["play", "pause", "seeking", "timeupdate", "volumechange"])
    player.addEventListener(event, show);
  player.play().catch(() => {});
  return {
    layers: [player],
    controls: [play, time, sound],
    aspect: player.videoWidth / player.videoHeight,
    addOriginal,
  };
}

function keepInStep(player, original) {
  const behind = player.currentTime - original.currentTime;
  if (player.paused ? behind : Math.abs(behind) > DRIFT_SECONDS) original.currentTime = player.currentTime;
  original.playbackRate = Math.abs(behind) > DRIFT_SECONDS ? 1 : 1 + 3 * behind;
  if (player.paused) original.pause();
  else original.play().catch(() => {});
}
