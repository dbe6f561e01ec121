// Takes files by dropping or browsing. Its value describes what the server holds.
import { button, follow, make, upload } from "./common.js";

export function mount({ element, props, trigger, watch }) {
  const input = make("input", { type: "file", accept: props.accept, multiple: !!props.many, hidden: true });
  const title = make("strong");
  const browse = button("", () => input.click());
  const sample = props.sample && button(props.sample, () => trigger("select"), "link");
  const bar = make("progress", { hidden: true, ariaLabel: "Upload" });
  const problem = make("p", { className: "problem", role: "alert" });
  const words = make("div", {}, title, props.hint && make("small", {}, props.hint));
  const zone = make("div", { className: "zone" }, words, browse, sample, bar, input);
  element.append(zone, problem);

  async function send(files) {
    const problems = [];
    for (const [index, file] of files.entries()) {
      Object.assign(bar, { hidden: false, value: index / files.length });
      try {
        if (file.size > props.megabytes * 1e6)
          throw new Error(`${file.name} is over the limit of ${props.megabytes} MB.`);
        await upload(props.upload_kind, file, (share) => (bar.value = (index + share) / files.length));
      } catch (error) {
        problems.push(error.message);
      }
    }
    bar.hidden = true;
    input.value = "";
    problem.textContent = problems.join("\n");
    if (problems.length < files.length) trigger("upload");
  }

  input.onchange = () => send([...input.files]);
  const target = element.closest(".dmf-stage") ?? zone;
  target.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  target.ondragleave = () => zone.classList.remove("over");
  target.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    send([...event.dataTransfer.files].slice(0, props.many ? undefined : 1));
  };
  follow(watch, "value", () => {
    zone.classList.toggle("filled", !!props.value);
    title.textContent = props.value || props.invitation;
    browse.textContent = props.many ? "Add photos" : props.value ? "Replace" : "Choose a file";
  });
}
