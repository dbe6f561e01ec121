// The live view. A frame is sent only when the last has come back, so a slow machine drops frames.
import { address, button, make, upload } from "./common.js";

const LONGEST_SIDE = 960;
const NO_CAMERA = "The camera is not available. Allow this page to use it, and close other programs that do.";
const NO_SERVER = "The studio does not answer.";
const INSECURE = "Browsers give the camera only to pages on HTTPS or on localhost.";

export function mount({ element, props, trigger }) {
  const video = make("video", { muted: true, playsInline: true });
  const [sent, shown] = [make("canvas"), make("canvas", { role: "img", ariaLabel: "You, with the effect" })];
  const rate = make("span", { className: "tag After" });
  const problem = make("p", { className: "problem", role: "alert" });
  const guarded = (action) => () =>
    action().catch((error) => (stop(), (problem.textContent = error.message)));
  const record = button(
    "Record",
    guarded(async () => (recorder ? recorder.stop() : recordClip())),
  );
  const controls = make(
    "div",
    { className: "controls" },
    button("Take a photo", guarded(takePhoto)),
    record,
    button("Stop", stop),
  );
  const screen = make(
    "div",
    { className: "screen", hidden: true },
    make("div", { className: "frame" }, shown, rate),
    controls,
  );
  const words = make(
    "div",
    {},
    make("strong", {}, "See the effect live"),
    make("small", {}, "Frames are edited on the server, and not stored"),
  );
  const invitation = make("div", { className: "zone" }, words, button("Start the camera", guarded(start)));
  element.append(invitation, screen, problem);
  let [recorder, captured, times] = [null, null, []];

  async function start() {
    if (!navigator.mediaDevices) throw new Error(INSECURE);
    const wanted = { video: { facingMode: "user", width: 1280, height: 720 } };
    const stream = await navigator.mediaDevices
      .getUserMedia(wanted)
      .catch(() => Promise.reject(new Error(NO_CAMERA)));
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = stream;
    await video.play();
    [invitation.hidden, screen.hidden, problem.textContent] = [true, false, ""];
    trigger("play");
    times = [];
    // The browser encodes the next frame and shows the last one while the server edits this one.
    let [next, showing] = [nextFrame(stream), null];
    for (let body; (body = await next);) {
      if (!element.offsetParent) break; // another tab was chosen
      const reply = fetch(`${await address}/camera`, { method: "POST", body });
      next = nextFrame(stream);
      const edited = await reply.catch(() => Promise.reject(new Error(NO_SERVER)));
      if (!edited.ok) throw new Error(await edited.text());
      await showing;
      showing = edited.blob().then(show);
    }
    if (video.srcObject === stream) stop();
  }

  async function nextFrame(stream) {
    const running = () => video.srcObject === stream && stream.active;
    while (running() && video.currentTime === captured) await new Promise(requestAnimationFrame);
    captured = video.currentTime;
    return running() && capture(LONGEST_SIDE, 0.88);
  }

  function capture(longestSide, quality, canvas = sent) {
    const scale = Math.min(1, longestSide / Math.max(video.videoWidth, video.videoHeight));
    [canvas.width, canvas.height] = [video.videoWidth * scale, video.videoHeight * scale];
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
  }

  async function show(jpeg) {
    const picture = await createImageBitmap(jpeg);
    shown.parentElement.style.setProperty("--aspect", picture.width / picture.height);
    Object.assign(shown, { width: picture.width, height: picture.height })
      .getContext("2d")
      .drawImage(picture, 0, 0);
    picture.close();
    times = [...times.slice(-19), performance.now()];
    rate.textContent =
      times.length > 1 ? `${Math.round((1000 * (times.length - 1)) / (times.at(-1) - times[0]))} fps` : "";
    shown.dataset.frames = Number(shown.dataset.frames ?? 0) + 1;
  }

  function stop() {
    video.srcObject?.getTracks().forEach((track) => track.stop());
    video.srcObject = null;
    recorder?.stop();
    [invitation.hidden, screen.hidden] = [false, true];
    address.then((visit) => fetch(`${visit}/camera`, { method: "DELETE" })).catch(() => {});
  }

  async function use(parts, name) {
    await upload("footage", new File(parts, name));
    stop();
    trigger("upload");
  }

  async function takePhoto() {
    await use([await capture(Infinity, 0.95, make("canvas"))], "camera.jpg");
  }

  async function recordClip() {
    record.disabled = true;
    const microphone = await navigator.mediaDevices
      .getUserMedia({ audio: true })
      .catch(() => new MediaStream());
    const parts = [];
    try {
      record.disabled = false;
      recorder = new MediaRecorder(
        new MediaStream([...video.srcObject.getTracks(), ...microphone.getTracks()]),
      );
      recorder.ondataavailable = (event) => parts.push(event.data);
      recorder.start();
      record.textContent = "Finish recording";
      const limit = setTimeout(() => recorder?.stop(), props.seconds * 980);
      await new Promise((resolve) => (recorder.onstop = resolve));
      clearTimeout(limit);
    } finally {
      microphone.getTracks().forEach((track) => track.stop());
      [recorder, record.textContent] = [null, "Record"];
    }
    await use(parts, "camera");
  }
}
