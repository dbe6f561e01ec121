// How a job of the server's is getting on.
import { button, make, problem, say } from "./dom.js";

// `stop` has the label and the action of a button that shows while the job does, and what to say after it.
export function progress(stop) {
  const [words, bar, failure] = [
    make("span"),
    make("progress", { max: 100, ariaLabel: "Progress" }),
    problem(),
  ];
  const cancel = stop && button(stop.label, () => (stop.action(), stop.focus.focus({ preventScroll: true })));
  const row = make("div", { className: "progress" }, words, bar, cancel);
  const stopped = make("p", { className: "quiet", role: "status" });

  function show(job, refusal) {
    row.hidden = !job.busy;
    say(words, job.status === "running" ? `${job.stage}, ${job.percent}%` : "Waiting for a turn…");
    bar.value = job.percent ?? 0;
    say(stopped, job.status === "cancelled" && !refusal && stop?.said);
    say(failure, refusal || job.problem);
  }

  return Object.assign(make("div", {}, row, stopped, failure), { show });
}
