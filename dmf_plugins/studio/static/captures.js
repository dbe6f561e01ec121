// Photos and recordings from the camera. Each stays in the page until the server has it.
import { button, make, problem, say } from "./dom.js";
import { supersede, upload } from "./upload.js";

export function captures(onUploaded) {
  const element = make("div");
  let recorder = null;
  addEventListener(
    "beforeunload",
    (event) => (recorder || element.children.length) && event.preventDefault(),
  );

  function keep(file) {
    const [sending, failure] = [make("p", { className: "quiet" }, `Sending ${file.name}…`), problem()];
    const save = make(
      "a",
      { className: "button", href: URL.createObjectURL(file), download: file.name },
      "Save it",
    );
    const choices = make(
      "div",
      { className: "row" },
      button("Send it again", send),
      save,
      button("Discard it", forget),
    );
    const row = element.appendChild(make("div", {}, sending, failure, choices));

    function forget() {
      URL.revokeObjectURL(save.href);
      row.remove();
    }

    function send() {
      [sending.hidden, choices.hidden, failure.textContent] = [false, true, ""];
      const signal = supersede("footage");
      upload("edit", "footage", file, signal).then(
        () => (forget(), onUploaded()),
        (error) => {
          [sending.hidden, choices.hidden] = [true, false];
          say(failure, signal.aborted ? `Another file has taken the place of ${file.name}.` : error.message);
        },
      );
    }

    send();
  }

  async function record(camera, seconds, onBegun) {
    const microphone = await navigator.mediaDevices
      .getUserMedia({ audio: true })
      .catch(() => new MediaStream());
    const parts = [];
    try {
      if (!camera.active) return; // it was stopped while the browser asked about the microphone
      recorder = new MediaRecorder(new MediaStream([...camera.getTracks(), ...microphone.getTracks()]));
      recorder.ondataavailable = (event) => parts.push(event.data);
      recorder.start();
      onBegun();
      const limit = setTimeout(finishRecording, seconds * 980);
      await new Promise((resolve) => (recorder.onstop = resolve));
      clearTimeout(limit);
    } finally {
      microphone.getTracks().forEach((track) => track.stop());
      recorder = null;
    }
    keep(new File(parts, parts[0]?.type.includes("mp4") ? "camera.mp4" : "camera.webm"));
  }

  const finishRecording = () => recorder?.stop();
  return { element, keep, record, finishRecording };
}
