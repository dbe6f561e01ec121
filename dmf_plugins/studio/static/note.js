import { follow, make, refill } from "./common.js";

export function mount({ element, props, watch }) {
  element.role = "status";
  follow(watch, "value", () => {
    const { text, problem, link, label } = props.value ?? {};
    const download = link && make("a", { href: link, download: "", className: "dmf-button download" }, label);
    refill(
      element,
      [download, text && make("p", { className: problem ? "problem" : "" }, text)].filter(Boolean),
    );
  });
}
