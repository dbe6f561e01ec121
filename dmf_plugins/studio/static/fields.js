// Inputs that show a value of a tab's form, and change it. Each has `show()`, which draws it afresh.
import { button, labelled, make } from "./dom.js";
import { change, draft, form } from "./store.js";

// `get` reads the value, and `set` gives the changes to the form that a new one makes.
export const entry = (tab, name) => ({
  tab,
  get: () => form(tab)[name],
  set: (value) => ({ [name]: value }),
});

export function bind(input, { tab, get, set }) {
  const isNumber = ["number", "range"].includes(input.type);
  function value() {
    if (input.type === "checkbox") return input.checked;
    if (!isNumber) return input.value;
    if (input.value === "") return input.required ? get() : null;
    const number = input.step === "1" ? Math.round(input.value) : Number(input.value);
    return Math.min(Math.max(number, Number(input.min)), Number(input.max));
  }
  function show() {
    if (input.type === "checkbox") input.checked = get();
    else if (input.value !== String(get() ?? "")) input.value = get() ?? "";
  }
  input.oninput = () => draft(tab, set(value()));
  input.onchange = () => (change(tab, set(value())), show());
  // A number that is half typed may not be the one that counts.
  return Object.assign(input, { show: () => (input.type === "number" && input.matches(":focus")) || show() });
}

export function group(className, ...parts) {
  const show = () => parts.forEach((part) => part?.show?.());
  return Object.assign(make("div", { className }, ...parts), { show });
}

export function field(label, properties, access) {
  const input = bind(make("input", properties), access);
  const parts = properties.type === "checkbox" ? [input, label] : [label, input];
  return Object.assign(make("label", { className: properties.type }, ...parts), { show: input.show, input });
}

// The option "" stands for null.
export function menu(label, titles, access) {
  const options = Object.entries(titles).map(([value, title]) => make("option", { value }, title));
  const set = (value) => access.set(value || null);
  const select = bind(make("select", { ariaLabel: label }, ...options), { ...access, set });
  return Object.assign(make("label", {}, label, select), { show: select.show, options });
}

export function slider(label, { min, max, step, usual }, access) {
  const range = bind(make("input", { type: "range", min, max, step, ariaLabel: `${label}, slider` }), access);
  const number = bind(
    make("input", { type: "number", min, max, step: "any", required: true, ariaLabel: label }),
    access,
  );
  const reset = button("↺", () => change(access.tab, access.set(usual)), "small");
  return group("slider", make("span", {}, label), range, number, labelled(reset, `Reset ${label}`));
}

export function radios(label, titles, { tab, get, set }) {
  const inputs = Object.keys(titles).map((value) =>
    make("input", { type: "radio", name: label, value, onchange: () => change(tab, set(value)) }),
  );
  const labels = inputs.map((input) => make("label", {}, input, titles[input.value]));
  const show = () => inputs.forEach((input) => (input.checked = input.value === get()));
  return Object.assign(make("fieldset", {}, make("legend", {}, label), ...labels), { show, labels });
}
