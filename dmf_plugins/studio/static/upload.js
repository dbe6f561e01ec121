// Sends files. Unlike `fetch`, XMLHttpRequest tells how far it has come.
import { pause, redraw, store, take, unanswered, visitAddress } from "./store.js";

const ATTEMPTS = 3;
const latest = {}; // by place: ends the upload that is under way there

// Gives a signal that aborts when another upload for the same place begins.
export function supersede(place) {
  latest[place]?.abort();
  return (latest[place] = new AbortController()).signal;
}

export async function upload(tab, kind, file, signal, onProgress = () => {}) {
  const { megabytes } = store.facts;
  if (file.size > megabytes * 1e6) throw new Error(`${file.name} is over the limit of ${megabytes} MB.`);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", `${visitAddress()}/${tab}/uploads/${kind}?name=${encodeURIComponent(file.name)}`);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(file);
    });
    signal?.throwIfAborted();
    if (request.status === 200) {
      take(JSON.parse(request.responseText));
      Object.assign(store, { lost: false, refusals: {} });
      return redraw();
    }
    // A proxy's refusal is a page of its own.
    if (request.getResponseHeader("Content-Type")?.startsWith("text/html") && !unanswered(request.status))
      throw new Error(`${file.name} was refused on its way to the studio (error ${request.status}).`);
    if (!unanswered(request.status) && request.status !== 409) throw new Error(request.responseText);
    do await pause();
    while (store.offline);
  }
  throw new Error(`The upload of ${file.name} was cut off. Try again.`);
}
