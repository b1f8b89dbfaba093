// Sending a form, and saying what came of it.
import { fetchWithKey } from "./key.js";

let fading;

export async function post(address, fields) {
  const response = await fetchWithKey(address, { method: "POST", body: fields });
  if (response.status === 500) return { ok: false, message: "Cockpit failed at that. Its terminal says why." };
  return { ...(await response.json()), status: response.status };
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
