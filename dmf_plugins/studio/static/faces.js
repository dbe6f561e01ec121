// Who gets the effects.
import { make, refill, say } from "./dom.js";
import { entry, radios } from "./fields.js";
import { progress } from "./progress.js";
import { change, follow, form } from "./store.js";

const MODES = { all: "All", largest: "Largest", chosen: "Choose", each: "Each their own" };
const ADVICE = {
  chosen: "Click each face that is to get the effect.",
  each: "Click a face, and then pick its effects.",
  none: "Faces are chosen in a video or photo. The camera puts the effect on everyone.",
};

export function mountFaces(modes, element) {
  const mode = modes.appendChild(radios("Faces", MODES, entry("edit", "faces")));
  const [row, search] = [make("div", { className: "portraits" }), progress()];
  const advice = make("p", { className: "quiet" });
  element.append(advice, row, search);

  follow(({ edit }) => {
    const { faces, chosen, person } = form("edit");
    const portraits = edit.faces.made?.portraits ?? [];
    mode.show();
    element.hidden = !ADVICE[faces];
    say(advice, ADVICE[edit.footage ? faces : "none"]);
    search.show(edit.faces);
    refill(row, portraits, () => portraits.map(portrait));
    portraits.forEach(({ number }, index) => {
      row.children[index].ariaPressed = faces === "each" ? number === person : chosen.includes(number);
    });
  });
}

function portrait({ number, picture }) {
  function onclick() {
    const { faces, chosen } = form("edit");
    const others = chosen.filter((other) => other !== number);
    if (faces === "each") change("edit", { person: number, prompt: "" });
    else change("edit", { chosen: others.length < chosen.length ? others : [...others, number] });
  }
  const parts = [make("img", { src: picture, alt: "" }), make("span", {}, String(number))];
  return make("button", { ariaLabel: `Face ${number}`, onclick }, ...parts);
}
