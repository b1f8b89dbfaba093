// Sending a form, and saying what came of it.
import { fetchWithKey } from "./key.js";

const TRIES = 4;
const TO_READ_A_LETTER = 50;
const underWay = new Set();
let fading;

export const newId = () => crypto.randomUUID().replaceAll("-", "");

export async function post(address, fields, signal) {
  const response = await fetchWithKey(address, { method: "POST", body: fields, signal });
  if (response.status === 500) return { ok: false, message: "Cockpit failed at that. Its terminal says why." };
  return { ...(await response.json()), status: response.status };
}

// The server carries out a press once, so a copy can safely ask what came of one whose answer was lost.
export async function postOnce(address, fields) {
  const once = newId();
  fields.set("once", once);
  fields.delete("tried_in");
  const [run] = document.body.dataset.edition.split("-");
  for (let tries = 1; ; tries++) {
    underWay.add(once);
    try {
      return await post(address, fields);
    } catch (error) {
      if (tries === TRIES) throw error;
      fields.set("tried_in", run);
      await new Promise((done) => setTimeout(done, 500 * tries));
    } finally {
      underWay.delete(once);
    }
  }
}

// The server names the latest step of every press that it is carrying out, and this page tells of its own.
export function showProgress(steps) {
  for (const once of underWay) if (steps[once]) tell(steps[once]);
}

export const hideToast = () => (document.getElementById("toast").hidden = true);

export function tell(message, ok = true) {
  const toast = document.getElementById("toast");
  toast.textContent = message;
  toast.className = ok ? "" : "failed";
  toast.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(hideToast, (ok ? 4000 : 10000) + message.length * TO_READ_A_LETTER);
}

// A long message covers buttons, so the next touch clears it.
document.addEventListener("pointerdown", hideToast);

export function refusedAsMoved(element) {
  const hasMoved = Boolean(element.closest("[data-settling]"));
  if (hasMoved) tell("This has just moved. Read it, then tap again.", false);
  return hasMoved;
}
