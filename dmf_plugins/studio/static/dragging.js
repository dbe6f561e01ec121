// Dragging with a mouse or a finger.
import { change, draft } from "./store.js";

export const clamp = (value, least, most) => Number(Math.min(Math.max(value, least), most).toFixed(2));

// `begin` gets the place of the press and gives a function from later places to changes of the tab's form.
// Places are in widths of `area`, from its top left corner.
export function draggable(element, area, tab, begin) {
  function placeOf(event) {
    const { left, top, width } = area.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / width];
  }
  element.onpointerdown = (down) => {
    down.stopPropagation();
    const changesAt = begin(placeOf(down), down);
    let changes = changesAt(placeOf(down));
    element.setPointerCapture(down.pointerId);
    element.onpointermove = (event) => draft(tab, (changes = changesAt(placeOf(event))));
    element.onpointerup = element.onpointercancel = () => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      change(tab, changes);
    };
  };
}
