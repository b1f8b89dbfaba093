// The page's one script: it follows the server, and sends what a button asks for.
import { connection, follow, refresh } from "./live.js";
import { post, refusedAsMoved, tell } from "./sending.js";
import { keepDecision, showDecisions, sendDecisions } from "./triage.js";

function agreed({ title, text, verb }) {
  const dialog = document.getElementById("question");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("p").textContent = text;
  dialog.querySelector(".primary").textContent = verb[0].toUpperCase() + verb.slice(1);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue === "yes")));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (refusedAsMoved(form)) return;
  if ("kept" in form.dataset) return keepDecision(form, fields);
  // Nothing but a triage decision is ever kept for later.
  if (!connection.isUp) return tell("There is no connection, so nothing was sent.", false);
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    let answer = await post(form.action, fields);
    while (answer.question && (await agreed(answer.question))) {
      fields.append("yes", answer.question.title);
      answer = await post(form.action, fields);
    }
    if (answer.ok) form.reset();
    if (answer.message) tell(answer.message, answer.ok);
  } catch {
    tell("The connection broke, so that may not have arrived. Look before you try again.", false);
  } finally {
    form.ariaBusy = null;
    refresh();
  }
});

follow({ onPage: showDecisions, onReturn: sendDecisions });
