// Builds elements. Text always goes in through `make` or `textContent`, never as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (textContent, onclick, className = "button") =>
  make("button", { type: "button", textContent, onclick, className });

export const labelled = (element, ariaLabel) => Object.assign(element, { ariaLabel, title: ariaLabel });

export const problem = () => make("p", { className: "problem", role: "alert" });

// Writes only what differs, so that a screen reader hears each message once.
export function say(element, text) {
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

const builtFor = new WeakMap();

// Builds the children anew if `data` has changed, and keeps the keyboard on the button that it was on.
export function refill(parent, data, build) {
  if (builtFor.get(parent) === JSON.stringify(data)) return;
  builtFor.set(parent, JSON.stringify(data));
  const focused = parent.contains(document.activeElement) && document.activeElement.ariaLabel;
  parent.replaceChildren(...build().filter(Boolean));
  [...parent.querySelectorAll("button")]
    .find((one) => one.ariaLabel === focused)
    ?.focus({ preventScroll: true });
}

// A captioned picture, which a click enlarges. It gives the function that shows one, or none.
export function figure(parent) {
  const [picture, caption] = [make("img"), make("figcaption")];
  picture.onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : picture.requestFullscreen?.();
  const element = parent.appendChild(make("figure", { className: "sheet" }, picture, caption));
  return (address, words, outdated = false) => {
    element.hidden = !address;
    element.classList.toggle("outdated", outdated);
    if (address && picture.getAttribute("src") !== address) picture.src = address;
    say(caption, (picture.alt = words ?? ""));
  };
}
