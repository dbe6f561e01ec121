import { mountCreate } from "./create.js";
import { byId, say } from "./dom.js";
import { mountEdit } from "./edit.js";
import { follow, loadFacts, notice, redraw, refresh, store } from "./store.js";
import { tabs } from "./tabs.js";

function showNotice(text) {
  const [words, close] = byId("notice").children;
  byId("notice").hidden = !text;
  close.hidden = store.offline;
  close.onclick = () => ((store.lost = false), showNotice(""));
  say(words, text);
}

await loadFacts();
while (!store.state) await refresh(showNotice);

const { title, tagline, privacy } = store.facts;
document.title = document.querySelector("h1").textContent = title;
say(byId("tagline"), tagline);
say(byId("privacy"), privacy);
follow(() => showNotice(notice()));
const showUpload = mountEdit();
if (store.state.create) {
  // The address keeps the tab over a reload.
  const tasks = tabs(byId("tabs"), { edit: "Edit", create: "Create" }, location.hash.slice(1));
  follow(() => {
    for (const name of ["edit", "create"]) byId(name).hidden = tasks.chosen !== name;
    if (tasks.chosen !== (location.hash.slice(1) || "edit"))
      history.replaceState(null, "", `#${tasks.chosen}`);
  });
  mountCreate(() => (tasks.choose("edit"), showUpload()));
}
byId("page").hidden = false;
redraw();
for (;;) await refresh(showNotice);
