// The page's one script: it follows the server, and sends what a button asks for.
import "./choices.js";
import { connection, follow, pages, refresh } from "./live.js";
import { sendAll } from "./queue.js";
import { hideToast, postOnce, refusedAsMoved, showProgress, tell } from "./sending.js";
import { showDecisions } from "./triage.js";

// A form that has done its work takes no second tap until a page shows that work. This holds that page's number.
const done = new Map();

// A form is cleared once its work is done, which would lose any words that were typed meanwhile.
function setBusy(form, isBusy) {
  form.ariaBusy = isBusy ? "true" : null;
  for (const box of form.querySelectorAll("textarea")) box.readOnly = isBusy;
}

function agreed({ title, text, verb }) {
  const dialog = document.getElementById("question");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("p").textContent = text;
  dialog.querySelector(".primary").textContent = verb[0].toUpperCase() + verb.slice(1);
  dialog.returnValue = "";
  hideToast();
  dialog.showModal();
  dialog.querySelector("p").scrollTop = 0;
  return new Promise((say) => (dialog.onclose = () => say(dialog.returnValue === "yes")));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (refusedAsMoved(form)) return;
  // Nothing but a triage decision is ever kept for later.
  if (connection.isLost) return tell("There is no connection, so nothing was sent.", false);
  if (form.ariaBusy === "true") return;
  setBusy(form, true);
  try {
    let answer = await postOnce(form.action, fields);
    while (answer.question && (await agreed(answer.question))) {
      for (const [name, value] of Object.entries(answer.fields)) fields.append(name, value);
      answer = await postOnce(form.action, fields);
    }
    if (answer.ok) {
      form.reset();
      if (form.dataset.then) history.replaceState(null, "", form.dataset.then);
      done.set(form, pages.asked + 1);
    }
    if (answer.message) tell(answer.message, answer.ok);
  } catch {
    tell("The connection broke, so that may not have arrived. Look before you try again.", false);
  } finally {
    if (!done.has(form)) setBusy(form, false);
    refresh();
  }
});

function onPage() {
  for (const [form, page] of done) {
    if (page > pages.shown) continue;
    setBusy(form, false);
    done.delete(form);
  }
  showDecisions();
}

follow({ onPage, onReturn: sendAll, onProgress: showProgress });
