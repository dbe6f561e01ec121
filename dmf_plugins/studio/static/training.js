// Training, what came of it, and the creator's projects.
import { button, byId, figure, labelled, make, refill } from "./dom.js";
import { entry, field, group } from "./fields.js";
import { progress } from "./progress.js";
import { act, follow, store } from "./store.js";

const STOPPED = "Stopped. Train again to go on from the last checkpoint.";
const MOST = 10000;

export function mountTraining(showEdit) {
  const text = (label, name, placeholder) =>
    field(label, { type: "text", placeholder, maxLength: 200 }, entry("create", name));
  const number = (label, name, limits) =>
    field(label, { type: "number", max: MOST, ...limits }, entry("create", name));
  const details = group(
    "fine",
    text("2. Name it", "name", "cat-ears"),
    text("Author", "author", "Anonymous"),
    group(
      "row",
      number("Minutes of training", "minutes", { min: 0.01, step: "any", required: true }),
      number("Examples", "views", { min: 1, step: 1, placeholder: "automatic" }),
    ),
  );
  byId("details").append(details);

  // Stop is a button of its own, so that a second click on Train does nothing.
  const train = button("Train", () => act("create", "train"), "button primary");
  const further = button("Train further", () => act("create", "train", { further: true }));
  const job = progress({
    label: "Stop training",
    action: () => act("create", "stop"),
    said: STOPPED,
    focus: train,
  });
  const [question, outcome] = [make("div", { role: "alert" }), make("div", { className: "outcome" })];
  byId("training").append(make("div", { className: "row" }, train, further), job, question, outcome);
  const showSheet = figure(byId("sheet"));

  follow(({ create }) => {
    const { made, busy } = create.outcome;
    details.show();
    train.ariaDisabled = further.ariaDisabled = busy;
    further.hidden = !create.projects.some(
      (project) => project.trained && project.name === create.plain_name,
    );
    job.show(create.outcome, store.refusals.create);
    refill(question, create.question, () => (create.question ? asking(create.question) : []));
    refill(outcome, made && { ...made, current: null }, () => (made ? report(made, showEdit) : []));
    showSheet(made?.sheet, made && `${made.name}. ${made.caption}`);
    refill(byId("projects"), create.projects, () => listing(create.projects));
  });
}

function asking(question) {
  const answer = (label, replace) => button(label, () => act("create", "answer", { replace }));
  const answers = make("div", { className: "row" }, answer("Replace it", true), answer("Keep it", false));
  return [make("p", { className: "problem" }, question), answers];
}

function report({ name, verdict, poor, failed, details, wheel }, showEdit) {
  const download = make(
    "a",
    { className: "button primary", href: wheel, download: "" },
    "Download the wheel",
  );
  const build = !failed && button("Build the wheel", () => act("create", "build", { name }));
  const tryIt = button("Try it", () => (act("create", "try", { name }), showEdit()));
  return [
    make("h2", {}, name),
    make("p", { className: poor ? "problem" : "verdict", role: "status" }, verdict),
    make("div", { className: "row" }, tryIt, wheel ? download : build),
    make("p", { className: "quiet" }, details.join("\n")),
  ];
}

function listing(projects) {
  const row = ({ name, state }) => {
    const open = labelled(
      button("Open", () => act("create", "open", { name })),
      `Open ${name}`,
    );
    return make("li", {}, make("div", {}, make("strong", {}, name), make("small", {}, state)), open);
  };
  return projects.length ? [make("h2", {}, "Your projects"), make("ul", {}, ...projects.map(row))] : [];
}
