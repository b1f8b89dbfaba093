// Decisions. Each is first kept on the device, and taken off only once the server has it.
import { connection, pages, refresh } from "./live.js";
import { post, refusedAsMoved, tell } from "./sending.js";

const read = () => JSON.parse(localStorage.decisions ?? "{}");
const cards = () => [...document.querySelectorAll("form[data-state]")];
// A card shows what was sent until a page comes that was asked for after the server's yes.
// One that was already on its way may lack the decision.
const sent = {};
const undoing = [];

function change(work) {
  const decisions = read();
  work(decisions);
  localStorage.decisions = JSON.stringify(decisions);
}

function keep(form, fields) {
  change((decisions) => (decisions[form.id] = { address: form.getAttribute("action"), fields: `${fields}` }));
  showDecisions();
  sendDecisions();
}

export function keepDecision(form, fields) {
  const { id } = form;
  undoing.push(async () => {
    if (id in read()) return change((decisions) => delete decisions[id]);
    if (!connection.isUp) return tell("That was sent, and cannot be undone without a connection.", false);
    const answer = await post("/do/undo", new URLSearchParams({ in: fields.get("in"), item: fields.get("item") }));
    tell(answer.message, answer.ok);
  });
  keep(form, fields);
}

function setCard(card, choice, state) {
  const fields = new URLSearchParams(new FormData(card));
  fields.set("choice", choice);
  fields.set("state", choice ? state : "cleared");
  keep(card, fields);
}

function setCards(chosen, choiceOf, state) {
  const before = chosen.map((card) => [card, card.dataset.choice, card.dataset.state]);
  undoing.push(() => before.forEach((was) => setCard(...was)));
  for (const card of chosen) setCard(card, choiceOf(card), state);
}

export function sendDecisions() {
  // Of several tabs, one sends.
  return navigator.locks.request("decisions", async () => {
    for (let next; connection.isUp && (next = Object.entries(read())[0]); ) {
      const [id, decision] = next;
      const answer = await post(decision.address, new URLSearchParams(decision.fields)).catch(() => null);
      if (!answer || [401, 403, 429].includes(answer.status)) return;
      change((decisions) => decisions[id]?.fields === decision.fields && delete decisions[id]);
      if (answer.ok) sent[id] = { ...decision, firstPage: pages.asked + 1 };
      else if (decision.address === "/do/item") undoing.pop();
      if (answer.message) tell(answer.message, answer.ok);
      refresh();
    }
  });
}

export function showDecisions() {
  const bar = document.getElementById("bar");
  if (!bar) return;
  const waiting = read();
  for (const form of document.querySelectorAll("form[data-kept]")) {
    form.classList.toggle("waiting", form.id in waiting && !connection.isUp);
  }
  for (const card of cards()) {
    const decision = waiting[card.id] ?? (sent[card.id]?.firstPage > pages.shown ? sent[card.id] : null);
    const note = card.elements.note;
    if (decision) {
      const fields = new URLSearchParams(decision.fields);
      Object.assign(card.dataset, { choice: fields.get("choice"), state: fields.get("state") });
      if (note !== document.activeElement) note.value = fields.get("note");
    } else if (note !== document.activeElement) {
      note.value = note.defaultValue;
    }
    for (const button of card.querySelectorAll("[data-pick]")) {
      button.ariaPressed = button.value === card.dataset.choice;
    }
  }
  const chosen = cards().filter((card) => card.dataset.state === "selected").length;
  const [undo, send] = bar.children;
  send.textContent = `Send ${chosen} decision${chosen === 1 ? "" : "s"}`;
  [undo.hidden, send.hidden, bar.hidden] = [!undoing.length, !chosen, !undoing.length && !chosen];
}

document.addEventListener("click", async ({ target }) => {
  const card = target.closest("form[data-state]");
  const same = (one) => one.dataset.choice;
  if (card && target.matches("button") && refusedAsMoved(card)) return;
  if (target.matches("[data-pick]")) {
    setCards([card], () => (card.dataset.choice === target.value ? "" : target.value), "selected");
  } else if (target.matches("[data-confirm]")) {
    setCards([card], same, "confirmed");
  } else if (target.matches("[data-clear]")) {
    setCards([card], () => "", "cleared");
  } else if (target.id === "send") {
    setCards(cards().filter((one) => one.dataset.state === "selected"), same, "confirmed");
  } else if (target.id === "undo") {
    await undoing.pop()?.();
    showDecisions();
  }
});

document.addEventListener("input", ({ target }) => {
  const card = target.closest("form[data-state]");
  if (card) setCard(card, card.dataset.choice, card.dataset.state);
});
