// The controls of each picked effect. The server says which it has, and their ranges.
import { button, labelled, make, refill } from "./dom.js";
import { bind, field, group, slider } from "./fields.js";
import { controlsOf, face, picks, withControls } from "./order.js";
import { change, follow } from "./store.js";

const SLIDERS = {
  size: ["Size", 0.01],
  x: ["Right", 0.01],
  y: ["Down", 0.01],
  rotate: ["Turn", 1],
  strength: ["Opacity", 0.05],
};
const TIMES = { from: "From second", to: "To second" };
const FIRST_COLOUR = "#ff7f50"; // what the picker opens on
const opened = new Set();

export function mountPicks(element) {
  follow(({ effects, edit }) => {
    const cards = picks().flatMap((pick) => effects.filter((card) => card.name === pick.effect));
    const isClip = !!edit.footage && !edit.footage.is_photo;
    refill(element, [cards, isClip, face()], () => cards.map((card) => panel(card, isClip)));
    for (const each of element.children) each.show();
  });
}

function panel({ name, title, summary, controls }, isClip) {
  const access = (control, usual) => ({
    tab: "edit",
    get: () => controlsOf(name)[control] ?? usual,
    set: (value) => withControls(name, { [control]: value === usual ? null : value }),
  });
  const sliders = Object.entries(SLIDERS)
    .filter(([control]) => controls[control])
    .map(([control, [label, step]]) => {
      const { least: min, most: max, default: usual } = controls[control];
      return slider(label, { min, max, step, usual }, access(control, usual));
    });
  const times = Object.entries(TIMES).map(([control, label]) => {
    const [{ least: min, most: max }, placeholder] = [
      controls[control],
      control === "to" ? "the end" : "the start",
    ];
    return field(label, { type: "number", min, max, step: "any", placeholder }, access(control, null));
  });
  const fine = group("fine", ...sliders, isClip && group("row", ...times));
  const more = make(
    "details",
    { open: opened.has(name) },
    make("summary", {}, `Adjust ${title.toLowerCase()}`),
    fine,
  );
  more.ontoggle = () => opened[more.open ? "add" : "delete"](name);
  const colours = controls.colour && palette(title, controls.colour, access("colour", null));
  return group(
    "pick",
    make("p", { className: "quiet" }, summary),
    colours,
    Object.assign(more, { show: fine.show }),
  );
}

function palette(title, { variants, any }, access) {
  const chip = (word, value) => {
    const element = labelled(
      button(word, () => change("edit", access.set(value)), "chip"),
      `${title}: ${word}`,
    );
    return Object.assign(element, { show: () => (element.ariaPressed = access.get() === value) });
  };
  const isOwn = () => access.get()?.startsWith("#");
  const picker = bind(make("input", { type: "color", ariaLabel: `${title}: any colour` }), {
    ...access,
    get: () => (isOwn() ? access.get() : FIRST_COLOUR),
  });
  const own = make("label", { className: "chip" }, picker, "any colour");
  own.show = () => (picker.show(), own.classList.toggle("on", !!isOwn()));
  const words = variants.length > 1 ? variants : [];
  return group("chips", chip("default", null), ...words.map((word) => chip(word, word)), any && own);
}
