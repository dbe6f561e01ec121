// The Create tab: what the effect is taught with.
import { button, byId, figure, labelled, make, problem, refill, say } from "./dom.js";
import { drop } from "./drop.js";
import { entry, group, menu, radios, slider } from "./fields.js";
import { mountPlace } from "./place.js";
import { progress } from "./progress.js";
import { act, change, follow, form } from "./store.js";
import { mountTraining } from "./training.js";

const KINDS = {
  art: "A sticker or 3D model",
  pairs: "Before and after photos",
  own: "The project's own art",
};
const FACING = { head: "Turns with the head", camera: "Faces the camera" };
const TRIGGERS = {
  "": "Always",
  "mouth-open": "When the mouth opens",
  blink: "When the eyes blink",
  smile: "When the person smiles",
  "brows-raised": "When the brows rise",
};
const RESPONSES = { show: "Appears", grow: "Grows", play: "Plays once", "play-and-hold": "Plays and holds" };
const SIDES = ["before", "after"];

export function mountCreate(showEdit) {
  const kind = byId("kind").appendChild(radios("1. Teach it with", KINDS, entry("create", "kind")));
  const [drawing, showAngles] = [byId("angles").appendChild(progress()), figure(byId("angles"))];
  follow(({ create }) => {
    const design = form("create");
    if (!design.in_view && !byId("create").hidden) return change("create", { in_view: true });
    kind.show();
    kind.labels.at(-1).hidden = design.kind !== "own";
    byId("for-art").hidden = design.kind !== "art";
    byId("for-pairs").hidden = design.kind !== "pairs";
    byId("angles").hidden = design.kind === "pairs";
    drawing.show(create.angles);
    showAngles(create.angles.made?.picture, "As the head turns", !create.angles.made?.current);
  });
  mountArt();
  mountPairs();
  mountTraining(showEdit);
}

function mountArt() {
  const showHeld = drop(byId("art"), {
    tab: "create",
    kind: "art",
    accept: ".png,.webp,.gif,.jpg,.jpeg,.glb",
    hint: "A PNG, WebP or GIF with a clear background, which may be animated, or a GLB model",
    target: byId("for-art"),
  });
  const warning = byId("art").appendChild(problem());
  const facing = radios("Facing", FACING, entry("create", "facing"));
  const when = menu("Trigger", TRIGGERS, entry("create", "when"));
  const does = menu("Then it", RESPONSES, entry("create", "does"));
  const placing = group(
    "fine",
    slider("Width, in faces", { min: 0.1, max: 2.5, step: 0.01, usual: 1.25 }, entry("create", "width")),
    slider("Turn, in degrees", { min: -180, max: 180, step: 1, usual: 0 }, entry("create", "rotate")),
    slider("Further back", { min: -0.8, max: 0.8, step: 0.01, usual: 0 }, entry("create", "depth")),
    facing,
    group("row", when, does),
  );
  byId("placing").append(placing);
  mountPlace(byId("place"));
  follow(({ create: { art } }) => {
    showHeld(art?.name ?? "Cat ears, until you add your own");
    say(warning, art?.warning);
    placing.show();
    facing.hidden = !!art?.is_model;
    does.hidden = !form("create").when;
  });
}

function mountPairs() {
  const zones = SIDES.map((side) =>
    drop(byId(side), {
      tab: "create",
      kind: side,
      accept: "image/*",
      invitation: `Drop the ${side} photos`,
      many: true,
    }),
  );
  follow(({ create: { pairs } }) => {
    SIDES.forEach((side, index) => {
      const count = pairs.filter((pair) => pair[side]).length;
      zones[index](count && `${count} ${side} photo${count > 1 ? "s" : ""}`);
    });
    const removeAll = () => button("Remove the photos", () => act("create", "remove"));
    refill(byId("pairs"), pairs, () => [...pairs.map(thumbnails), pairs.length && removeAll()]);
  });
}

function thumbnails(pair) {
  const photos = SIDES.map((side) =>
    pair[side]
      ? make("img", { src: pair[side], alt: side })
      : make("span", { className: "missing" }, `No ${side} photo`),
  );
  const remove = labelled(
    button("×", () => act("create", "remove", { name: pair.name }), "small"),
    `Remove ${pair.name}`,
  );
  return make("figure", { className: "pair" }, ...photos, make("figcaption", {}, pair.name), remove);
}
