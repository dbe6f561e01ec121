// What the widgets share. Text always goes in through `make` or `textContent`, never as markup.

export let setAddress;
export const address = new Promise((resolve) => (setAddress = resolve));

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (textContent, onclick, className = "dmf-button") =>
  make("button", { type: "button", textContent, onclick, className });

// Runs `show` now, and whenever the server changes one of the named properties.
export function follow(watch, names, show) {
  watch(names, show);
  show();
}

// Replaces the children, and keeps the keyboard on the button that it was on.
export function refill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.ariaLabel;
  parent.replaceChildren(...children);
  [...parent.querySelectorAll("button")]
    .find((one) => one.ariaLabel === focused)
    ?.focus({ preventScroll: true });
}

// Unlike `fetch`, this tells how far it has come.
export async function upload(kind, file, onProgress = () => {}) {
  const request = new XMLHttpRequest();
  request.open("PUT", `${await address}/uploads/${kind}?name=${encodeURIComponent(file.name)}`);
  request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  if (request.status !== 204) throw new Error(request.responseText || "The upload was cut off. Try again.");
}
