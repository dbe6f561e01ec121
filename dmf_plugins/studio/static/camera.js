// The live view. A frame is sent only when the last has come back, so a slow machine drops frames.
import { captures } from "./captures.js";
import { button, make, problem, say } from "./dom.js";
import { pause, store, unanswered, visitAddress } from "./store.js";

const LONGEST_SIDE = 960;
const NO_CAMERA = "The camera is not available. Allow this page to use it, and close other programs that do.";
const INSECURE = "Browsers give the camera only to pages on HTTPS or on localhost.";

export function mountCamera(element, showUpload) {
  const video = make("video", { muted: true, playsInline: true });
  const [sent, shown] = [make("canvas"), make("canvas", { role: "img", ariaLabel: "You, with the effect" })];
  const [rate, failure, taken] = [make("span", { className: "tag After" }), problem(), captures(showUpload)];
  const guarded = (action) => (event) =>
    action(event).catch((error) => (stop(), say(failure, error.message)));
  const [photo, record] = [
    button("Take a photo", guarded(takePhoto)),
    button("Record", guarded(toggleRecording)),
  ];
  const controls = make("div", { className: "controls" }, photo, record, button("Stop", stop));
  const frame = make("div", { className: "frame" }, shown, rate);
  const screen = make("div", { className: "screen", hidden: true }, frame, controls);
  const words = [
    make("strong", {}, "See the effect live"),
    make("small", {}, "Frames are edited on the server, and not stored"),
  ];
  const invitation = make(
    "div",
    { className: "zone" },
    make("div", {}, ...words),
    button("Start the camera", guarded(start)),
  );
  element.append(invitation, screen, failure, taken.element);
  let [captured, times] = [null, []];

  async function start() {
    if (!navigator.mediaDevices) throw new Error(INSECURE);
    const wanted = { video: { facingMode: "user", width: 1280, height: 720 } };
    const stream = await navigator.mediaDevices
      .getUserMedia(wanted)
      .catch(() => Promise.reject(new Error(NO_CAMERA)));
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = stream;
    await video.play();
    [invitation.hidden, screen.hidden, failure.textContent, times] = [true, false, "", []];
    // The browser encodes the next frame and shows the last one while the server edits this one.
    let [next, showing] = [nextFrame(stream), null];
    for (let body; (body = await next) && element.offsetParent;) {
      const reply = fetch(`${visitAddress()}/camera`, { method: "POST", body }).catch(() => ({ status: 0 }));
      next = nextFrame(stream);
      const edited = await reply;
      await showing;
      if (edited.ok) showing = edited.blob().then(show, () => {});
      else if (unanswered(edited.status) || edited.status === 409)
        await pause(); // a recording goes on meanwhile
      else throw new Error(await edited.text());
    }
    if (video.srcObject === stream) stop();
  }

  async function nextFrame(stream) {
    const running = () => video.srcObject === stream && stream.active;
    while (running() && video.currentTime === captured) await new Promise(requestAnimationFrame);
    captured = video.currentTime;
    return running() && capture(LONGEST_SIDE, 0.88, sent);
  }

  function capture(longestSide, quality, canvas) {
    const scale = Math.min(1, longestSide / Math.max(video.videoWidth, video.videoHeight));
    [canvas.width, canvas.height] = [video.videoWidth * scale, video.videoHeight * scale];
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
  }

  async function show(jpeg) {
    const picture = await createImageBitmap(jpeg);
    frame.style.setProperty("--aspect", picture.width / picture.height);
    Object.assign(shown, { width: picture.width, height: picture.height })
      .getContext("2d")
      .drawImage(picture, 0, 0);
    picture.close();
    times = [...times.slice(-19), performance.now()];
    say(
      rate,
      times.length > 1 && `${Math.round((1000 * (times.length - 1)) / (times.at(-1) - times[0]))} fps`,
    );
    shown.dataset.frames = Number(shown.dataset.frames ?? 0) + 1;
  }

  // A recording that is under way is finished and kept.
  function stop() {
    taken.finishRecording();
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = null;
    [invitation.hidden, screen.hidden] = [false, true];
    fetch(`${visitAddress()}/camera`, { method: "DELETE" }).catch(() => {});
  }

  async function takePhoto() {
    const jpeg = capture(Infinity, 0.95, make("canvas"));
    stop();
    taken.keep(new File([await jpeg], "camera.jpg"));
  }

  async function toggleRecording(click) {
    if (click.detail > 1) return; // the second half of a double click
    if (photo.disabled) return stop();
    [photo.disabled, record.disabled] = [true, true];
    try {
      const begun = () => Object.assign(record, { disabled: false, textContent: "Finish recording" });
      await taken.record(video.srcObject, store.facts.seconds, begun);
    } finally {
      [photo.disabled, record.disabled, record.textContent] = [false, false, "Record"];
    }
    stop();
  }
}
