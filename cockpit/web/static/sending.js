// Sending a form, and saying what came of it.
import { fetchWithKey } from "./key.js";

const TRIES = 4;
let fading;

export const newId = () => crypto.randomUUID().replaceAll("-", "");

export async function post(address, fields, signal) {
  const response = await fetchWithKey(address, { method: "POST", body: fields, signal });
  if (response.status === 500) return { ok: false, message: "Cockpit failed at that. Its terminal says why." };
  return { ...(await response.json()), status: response.status };
}

// The server carries out a press once, so a copy can safely ask what came of one whose answer was lost.
export async function postOnce(address, fields) {
  fields.set("once", newId());
  fields.delete("tried_in");
  const [run] = document.body.dataset.edition.split("-");
  for (let tries = 1; ; tries++) {
    try {
      return await post(address, fields);
    } catch (error) {
      if (tries === TRIES) throw error;
      fields.set("tried_in", run);
      await new Promise((done) => setTimeout(done, 500 * tries));
    }
  }
}

export function tell(message, ok = true) {
  const toast = document.getElementById("toast");
  toast.textContent = message;
  toast.className = ok ? "" : "failed";
  toast.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.hidden = true), ok ? 4000 : 10000);
}

export function refusedAsMoved(element) {
  const hasMoved = Boolean(element.closest("[data-settling]"));
  if (hasMoved) tell("This has just moved. Read it, then tap again.", false);
  return hasMoved;
}
