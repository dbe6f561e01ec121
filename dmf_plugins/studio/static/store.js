// The page's copy of the visitor's state. The server has the only true one, and all widgets draw from this.

const FORMS = { edit: "order", create: "design" };
const RETRY_MS = 1000;
const SILENT_MS = 45000; // the server answers sooner than this, even if nothing changes
const OFFLINE = "The studio does not answer. Your work is kept, and this page goes on trying.";
const GONE =
  "The studio was restarted, or this page was left too long, so your files are gone. Drop them again.";

export const store = { facts: null, state: null, offline: false, lost: false, refusals: {} };
const drawers = [];
const unsent = []; // actions, in order; the first is on its way
let drafts = {}; // by tab: what is being typed or dragged

export const follow = (draw) => drawers.push(draw);
export const redraw = () => store.state && drawers.forEach((draw) => draw(store.state));
export const notice = () => (store.offline ? OFFLINE : store.lost ? GONE : "");
export const visitAddress = () => `studio/visits/${store.state.visit}`;
export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
// A proxy answers for a server that it can't reach.
export const unanswered = (status) => [0, 502, 504].includes(status);

const changesTo = (tab) => [
  ...unsent.filter((one) => one.tab === tab && one.action === "change").map((one) => one.body),
  drafts[tab] ?? {},
];

// A tab's choices, with the changes that the server has yet to confirm.
export const form = (tab) => Object.assign({}, store.state[tab][FORMS[tab]], ...changesTo(tab));

export const unconfirmed = (tab) =>
  Object.entries(form(tab))
    .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(store.state[tab][FORMS[tab]][name]))
    .map(([name]) => name);

export function draft(tab, changes) {
  drafts[tab] = { ...drafts[tab], ...changes };
  redraw();
}

export function change(tab, changes) {
  drafts[tab] = { ...drafts[tab], ...changes };
  act(tab);
}

// Whatever has been typed goes first, so that the action is on what the page shows.
export function act(tab, action, body = {}) {
  const idle = !unsent.length;
  const visit = visitAddress();
  if (drafts[tab]) unsent.push({ visit, tab, action: "change", body: drafts[tab] });
  if (action) unsent.push({ visit, tab, action, body });
  delete drafts[tab];
  store.refusals = {};
  redraw();
  if (idle) sendAll();
}

async function sendAll() {
  while (unsent.length) {
    const { visit, tab, action, body } = unsent[0];
    const { status, text } = await ask(`${visit}/${tab}/${action}`, {
      method: "POST",
      body: JSON.stringify(body),
    });
    unsent.shift();
    if (status === 200) take(JSON.parse(text));
    else if (status === 409) store.lost = true;
    else store.refusals[tab] = text;
    redraw();
  }
}

export function take(state) {
  const old = store.state;
  if (old?.visit === state.visit && old.version >= state.version) return;
  if (old && old.visit !== state.visit) {
    store.lost ||= !!(old.edit.footage || old.create?.art || old.create?.pairs.length);
    drafts = {};
  }
  store.state = state;
}

// It tries until the server answers.
async function ask(address, options) {
  for (;;) {
    const reply = await fetch(address, options)
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => ({ status: 0 }));
    const was = store.offline;
    store.offline = unanswered(reply.status);
    if (store.offline !== was) redraw();
    if (!store.offline) return reply;
    await pause();
  }
}

// Waits for the next change. After a break it asks for none, so that the page learns at once that it is over.
export async function refresh(showRefusal) {
  const known =
    store.state && !store.offline ? `?visit=${store.state.visit}&version=${store.state.version}` : "";
  const response = await fetch(`studio/state${known}`, { signal: AbortSignal.timeout(SILENT_MS) }).catch(
    () => ({ status: 0 }),
  );
  const text = await response.text?.().catch(() => null);
  store.offline = unanswered(response.status) || text === null;
  if (response.ok && text) take(JSON.parse(text));
  redraw();
  if (!response.ok && !store.offline) showRefusal(text);
  if (!response.ok || store.offline) await pause();
}

export async function loadFacts() {
  store.facts = JSON.parse((await ask("studio/facts")).text);
}
