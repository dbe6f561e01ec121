// Rendering, and the file that comes of it.
import { button, make, say } from "./dom.js";
import { entry, field, menu } from "./fields.js";
import { progress } from "./progress.js";
import { act, change, follow, form, store, unconfirmed } from "./store.js";

const OUTDATED = "You have changed something since this was rendered, so it is not what the preview shows.";
const MAX_SEED = 2 ** 31 - 1;

// Whether the download is what the page shows. The previewed second and face are no part of it.
export const isCurrent = (made) =>
  made.current && unconfirmed("edit").every((name) => ["moment", "person"].includes(name));

export function mountDownload(options, bar) {
  const seed = field(
    "Seed",
    { type: "number", min: 0, max: MAX_SEED, step: 1, required: true },
    entry("edit", "seed"),
  );
  const newSeed = button("New seed", () => change("edit", { seed: form("edit").seed + 1 }));
  const codec = menu("Codec", { "": "Automatic", ...store.facts.codecs }, entry("edit", "codec"));
  const hasAlpha = (name) => !name || store.facts.overlay_codecs.includes(name);
  const overlay = field(
    "The effect alone, on a clear background",
    { type: "checkbox" },
    {
      ...entry("edit", "overlay"),
      set: (overlay) => ({ overlay, codec: hasAlpha(form("edit").codec) ? form("edit").codec : null }),
    },
  );
  options.append(seed, newSeed, codec, overlay);

  // Render keeps its place and stays enabled, so that it keeps the keyboard and a second click does nothing.
  const render = button("Render", () => act("edit", "render"));
  const job = progress({
    label: "Cancel",
    action: () => act("edit", "cancel"),
    said: "Cancelled.",
    focus: render,
  });
  const [link, summary] = [make("a", { download: "" }), make("p", { className: "quiet", role: "status" })];
  bar.append(job, summary, make("div", { className: "row" }, render, link));

  follow(({ edit }) => {
    const { made, busy } = edit.result;
    const current = !!made && isCurrent(made);
    [seed, codec, overlay].forEach((each) => each.show());
    codec.hidden = !!edit.footage?.is_photo;
    for (const option of codec.options) option.disabled = form("edit").overlay && !hasAlpha(option.value);
    job.show(edit.result, store.refusals.edit);
    render.ariaDisabled = busy || !edit.footage;
    render.className = current ? "button" : "button primary";
    Object.assign(link, {
      hidden: !made,
      href: made?.link ?? "",
      className: current ? "button primary" : "button",
    });
    say(link, current ? "Download" : "Download the earlier result");
    say(summary, made && (current ? made.summary : OUTDATED));
  });
}
