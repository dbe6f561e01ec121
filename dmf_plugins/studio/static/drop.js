// Takes files by dropping or browsing. It gives the function that says what the server holds.
import { button, make, problem, say } from "./dom.js";
import { supersede, upload } from "./upload.js";

export function drop(element, { tab, kind, accept, invitation, hint, many = false, extra, target }) {
  const input = make("input", { type: "file", accept, multiple: many, hidden: true });
  const [title, browse, failure] = [make("strong"), button("", () => input.click()), problem()];
  const bar = make("progress", { hidden: true, ariaLabel: "Upload" });
  const words = make("div", {}, title, hint && make("small", {}, hint));
  const zone = make("div", { className: "zone" }, words, browse, extra, bar, input);
  element.append(zone, failure);
  let [sending, shown] = [0, null];

  async function send(files) {
    if (!files.length) return;
    const [problems, signal] = [[], many ? null : supersede(kind)];
    say(failure, "");
    sending++;
    for (const [index, file] of files.entries()) {
      Object.assign(bar, { hidden: false, value: index / files.length });
      await upload(tab, kind, file, signal, (share) => (bar.value = (index + share) / files.length)).catch(
        (error) => signal?.aborted || problems.push(error.message),
      );
    }
    bar.hidden = !--sending;
    if (problems.length) say(failure, problems.join("\n"));
  }

  input.onchange = () => {
    send([...input.files]);
    input.value = "";
  };
  target ??= zone;
  target.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  target.ondragleave = () => zone.classList.remove("over");
  target.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    send([...event.dataTransfer.files].slice(0, many ? undefined : 1));
  };

  return (held) => {
    if (!many && held !== shown) say(failure, "");
    shown = held;
    zone.classList.toggle("filled", !!held);
    say(title, held || invitation);
    say(browse, many ? "Add photos" : held ? "Replace" : "Choose a file");
  };
}
