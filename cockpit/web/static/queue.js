// The queue of triage decisions. Each is stored on the device under its own id, and is sent until the server
// says what came of it. The server applies an id once, so sending it again, from any tab, is always safe.
//
// A decision is "waiting", then "sent" or "refused". An undo makes it "undoing", then "undone" or "sent" again.
import { connection, refresh } from "./live.js";
import { newId, post } from "./sending.js";

const PREFIX = "decision.";
const PATIENCE = 8000;
const [FIRST_PAUSE, LONGEST_PAUSE] = [200, 5000];
const SETTLED_KEPT = 50;
const FIELDS = ["id", "workspace", "item", "edition", "answer", "do", "choice", "note"];
const listeners = [];
let isSending, retry;
let pause = FIRST_PAUSE;

export const isOnItsWay = (decision) => ["waiting", "undoing"].includes(decision.state);
export const isSettled = (decision) => ["sent", "undone"].includes(decision.state);
export const onQueueChange = (listener) => listeners.push(listener);
const announce = () => listeners.forEach((listener) => listener());
const store = (decision) => localStorage.setItem(PREFIX + decision.id, JSON.stringify(decision));

export function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

// The decisions come in the order in which the user made or undid them.
export function decisions() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const found = keys.map(stored).filter((decision) => decision?.id);
  return found.sort((one, other) => one.turn - other.turn);
}

// A clock can be set back, and the order must hold.
const nextTurn = () => Math.max(Date.now(), (decisions().at(-1)?.turn ?? 0) + 1);

export function add(decision) {
  store({ ...decision, id: newId(), state: "waiting", message: "", turn: nextTurn() });
  for (const { id } of decisions().filter(isSettled).slice(0, -SETTLED_KEPT)) localStorage.removeItem(PREFIX + id);
  announce();
  sendAll();
}

export function undo(id) {
  const decision = stored(PREFIX + id);
  if (!decision) return;
  store({ ...decision, state: "undoing", message: "", turn: nextTurn() });
  announce();
  sendAll();
}

export function discard(id) {
  localStorage.removeItem(PREFIX + id);
  announce();
}

// This returns the state that the server gave, or nothing if it could not be heard.
async function send(decision) {
  const fields = new URLSearchParams(FIELDS.map((name) => [name, decision[name] ?? ""]));
  for (const id of decision.after ?? []) fields.append("after", id);
  if (decision.state === "undoing") fields.set("undo", "yes");
  const receipt = await post("/do/decision", fields, AbortSignal.timeout(PATIENCE)).catch(() => ({}));
  const now = stored(PREFIX + decision.id);
  // The user may have undone it meanwhile, and then the undo is still to be sent.
  if (now?.state === decision.state) {
    const state = receipt.state && receipt.state !== "waiting" ? receipt.state : now.state;
    store({ ...now, state, message: receipt.message ?? "", isFinal: Boolean(receipt.is_final) });
    announce();
  }
  return receipt.state;
}

export async function sendAll() {
  if (isSending) return;
  isSending = true;
  clearTimeout(retry);
  // No decision overtakes an earlier one of its workspace, but one workspace does not hold up another.
  const heldUp = new Set();
  const next = () => decisions().find((one) => isOnItsWay(one) && !heldUp.has(one.workspace));
  try {
    for (let decision; connection.isUp && (decision = next()); ) {
      const state = await send(decision);
      if (state && state !== "waiting") {
        pause = FIRST_PAUSE;
        refresh();
      } else {
        heldUp.add(decision.workspace);
      }
    }
  } finally {
    isSending = false;
    if (connection.isUp && decisions().some(isOnItsWay)) retry = setTimeout(sendAll, pause);
    if (heldUp.size) pause = Math.min(2 * pause, LONGEST_PAUSE);
  }
}

// The first release kept its queue under one key, and named no workspace. So each of those decisions waits
// for the user to send it from its card.
function adoptOldQueue() {
  for (const [card, { fields }] of Object.entries(stored("decisions") ?? {})) {
    const old = Object.fromEntries(new URLSearchParams(fields));
    const message = "It was kept before an upgrade, and does not name its workspace.";
    const decision = { card, item: old.item, do: old.do ?? "answer", choice: old.choice, note: old.note };
    store({ ...decision, id: newId(), state: "refused", message, turn: nextTurn() });
  }
  localStorage.removeItem("decisions");
}

adoptOldQueue();
// The tab that made a decision may be closed before it has sent it.
addEventListener("storage", () => {
  announce();
  if (decisions().some(isOnItsWay) && !isSending) {
    clearTimeout(retry);
    retry = setTimeout(sendAll, LONGEST_PAUSE);
  }
});
