// The Edit tab.
import { mountCamera } from "./camera.js";
import { button, byId, make, refill } from "./dom.js";
import { mountDownload } from "./download.js";
import { drop } from "./drop.js";
import { mountFaces } from "./faces.js";
import { bind, entry, slider } from "./fields.js";
import { mountGallery } from "./gallery.js";
import { mountPicks } from "./picks.js";
import { act, follow, store } from "./store.js";
import { tabs } from "./tabs.js";
import { mountViewer } from "./viewer.js";

// It gives the function that brings the upload into view.
export function mountEdit() {
  const sources = tabs(byId("sources"), { file: "Video or photo", camera: "Camera" });
  const showUpload = () => sources.choose("file");
  const showHeld = drop(byId("footage"), {
    tab: "edit",
    kind: "footage",
    accept: store.facts.accept,
    invitation: "Drop a video or photo here",
    hint: store.facts.limit,
    extra: button("Try a sample clip", () => act("edit", "sample"), "link"),
    target: document.querySelector("#edit .stage"),
  });
  const strength = slider("Strength", { min: 0, max: 1, step: 0.05, usual: 1 }, entry("edit", "strength"));
  byId("strength").append(strength);
  const words = bind(byId("words"), entry("edit", "prompt"));
  words.maxLength = store.facts.longest_prompt;
  byId("prompt").onsubmit = (event) => (event.preventDefault(), words.onchange());

  follow(({ edit, effects }) => {
    const onFile = sources.chosen === "file";
    byId("viewer").hidden = byId("moment").hidden = byId("footage").hidden = !onFile;
    byId("camera").hidden = onFile;
    showHeld(edit.footage?.description);
    showMoment(edit.footage?.last_moment);
    showNotes(edit, onFile);
    strength.show();
    words.show();
    words.placeholder = effects[0]?.prompt ?? "";
  });
  mountViewer(byId("viewer"));
  mountCamera(byId("camera"), showUpload);
  mountFaces(byId("which"), byId("faces"));
  mountGallery(byId("gallery"));
  mountPicks(byId("picks"));
  mountDownload(byId("output"), byId("download"));
  return showUpload;
}

function showMoment(max) {
  const limits = { min: 0, max, step: 0.1, usual: 0 };
  refill(byId("moment"), max, () => [max && slider("Preview at second", limits, entry("edit", "moment"))]);
  byId("moment").firstChild?.show();
}

function showNotes({ problem, notes, preview, footage, order }, onFile) {
  // Faces can be chosen in an upload only, and the camera goes on without a choice.
  const ownProblem = order.faces === "chosen" && !order.chosen.length && !(onFile && footage) ? "" : problem;
  const fault =
    ownProblem || (onFile && (preview.problem || (preview.made?.current && preview.made.problem)));
  refill(byId("notes"), [fault, notes], () => [
    fault && make("p", { className: "problem" }, fault),
    ...notes.map((line) => make("p", { className: "quiet" }, `Note: ${line}.`)),
  ]);
}
