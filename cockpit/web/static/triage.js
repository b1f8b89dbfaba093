// The cards of Triage. A choice and a note are a draft on this device, and only Confirm makes a decision of them.
import { needsALook, showDrawer, standing } from "./drawer.js";
import { pages } from "./live.js";
import { add, decisions, discard, isOnItsWay, isSettled, onQueueChange, stored } from "./queue.js";
import { refusedAsMoved, tell } from "./sending.js";

const cards = () => [...document.querySelectorAll("form[data-kept]")];
const draftKey = (card) => `draft.${card.dataset.workspace}.${card.dataset.item}`;
const draftOf = (card) => (card.elements.note ? stored(draftKey(card)) : null);
// A page that was already on its way may lack a decision. This holds the first page that cannot, by id.
const firstPage = new Map(decisions().filter(isSettled).map(({ id }) => [id, 0]));
const isUnshown = (decision) => isOnItsWay(decision) || firstPage.get(decision.id) > pages.shown;

function decisionsOn(card, all = decisions()) {
  const { workspace, item } = card.dataset;
  return all.filter((one) => (one.workspace ? one.workspace === workspace && one.item === item : one.card === card.id));
}

// This is what the user sees of a card: the page's editions, and their own decisions that the page lacks.
function seenOf(card) {
  const { edition, answer } = card.dataset;
  // An item is drawn from the board, which is a moment behind its file.
  const isLacking = (one) => isUnshown(one) || (one.do !== "answer" && one.edition === edition);
  return { edition, answer, after: decisionsOn(card).filter(isLacking).map(({ id }) => id) };
}

function answerOf(card, own = decisionsOn(card)) {
  const draft = draftOf(card);
  if (draft) return { ...draft, state: draft.choice ? "selected" : "cleared" };
  const mine = own.findLast(
    (one) => one.do === "answer" && (["waiting", "refused"].includes(one.state) || (one.state === "sent" && isUnshown(one))),
  );
  if (mine?.state === "refused") return { ...mine, state: "refused" };
  if (mine) return { ...mine, state: mine.choice ? "confirmed" : "cleared" };
  return { choice: card.dataset.choice, note: card.elements.note.defaultValue, state: card.dataset.saved };
}

function keepDraft(card, change) {
  const { choice, note } = { ...answerOf(card), ...change };
  localStorage.setItem(draftKey(card), JSON.stringify({ choice, note, seen: seenOf(card) }));
  showDecisions();
}

function decide(card, what, seen = seenOf(card)) {
  const { workspace, item, title, place } = card.dataset;
  const own = decisionsOn(card);
  const last = own.at(-1);
  const isSame = last && ["do", "choice", "note"].every((name) => last[name] === what[name]);
  const stillStands = isSame && ["waiting", "sent"].includes(last.state);
  // A second tap asks for nothing new.
  if (!(stillStands && isUnshown(last))) add({ card: card.id, workspace, item, title, place, ...seen, ...what });
  // The new decision takes the place of a refused one of its kind.
  for (const old of own) if (old.state === "refused" && (old.do === "answer") === (what.do === "answer")) discard(old.id);
}

// A draft is judged by what the user saw when they last touched it, since it may have lain for days.
function confirmAnswer(card, choice = answerOf(card).choice) {
  const { note, seen } = answerOf(card);
  decide(card, { do: "answer", choice, note }, choice ? seen : undefined);
  localStorage.removeItem(draftKey(card));
  showDecisions();
}

function drawAnswer(card, own) {
  const { choice, note, state } = answerOf(card, own);
  const part = (name) => card.querySelector(`[data-${name}]`);
  card.dataset.state = state;
  if (card.elements.note.value !== (note ?? "")) card.elements.note.value = note ?? "";
  for (const button of card.querySelectorAll("[data-pick]")) button.ariaPressed = button.value === choice;
  part("confirm").hidden = state !== "selected";
  part("clear").hidden = !draftOf(card) && (!choice || state === "refused");
  part("clear").textContent = draftOf(card) ? "Drop the draft" : "Clear";
  if (part("told")) part("told").hidden = own.some((one) => one.do === "answer" && isUnshown(one));
  part("draft").hidden = !draftOf(card);
}

function drawStanding(card, own) {
  const decision = own.findLast(needsALook) ?? own.at(-1);
  const line = card.querySelector(".outcome");
  // Once the page shows an answer, the server's own line says where it stands.
  const isPlain = decision?.do === "answer" && !isUnshown(decision) && !needsALook(decision);
  line.hidden = !decision || isPlain;
  if (line.hidden) return;
  line.dataset.decision = decision.id;
  line.dataset.standing = needsALook(decision) ? "refused" : decision.state;
  line.querySelector(".standing").textContent = standing({ ...decision, title: card.dataset.title });
  line.querySelector(".buttons").hidden = !needsALook(decision);
  // A newer draft is what the card shows, so the refused words must not be sent in its name.
  const isRedrafted = decision.do === "answer" && Boolean(draftOf(card));
  line.querySelector("[data-anyway]").hidden = decision.state !== "refused" || isRedrafted;
}

export function showDecisions() {
  const all = decisions();
  for (const decision of all) {
    if (!isSettled(decision)) firstPage.delete(decision.id);
    else if (!firstPage.has(decision.id)) firstPage.set(decision.id, pages.asked + 1);
  }
  for (const card of cards()) {
    const own = decisionsOn(card, all);
    if (card.elements.note) drawAnswer(card, own);
    drawStanding(card, own);
  }
  showDrawer(cards().filter((card) => card.dataset.state === "selected").length);
}

function tapOn(card, button) {
  if (button.matches("[data-pick]")) {
    const { choice, state } = answerOf(card);
    const isUnpicked = choice === button.value && state === "selected";
    if (choice !== button.value || state !== "confirmed") keepDraft(card, { choice: isUnpicked ? "" : button.value });
  } else if (button.matches("[data-confirm]")) {
    confirmAnswer(card);
  } else if (button.matches("[data-clear]") && draftOf(card)) {
    localStorage.removeItem(draftKey(card));
    showDecisions();
  } else if (button.matches("[data-clear]")) {
    confirmAnswer(card, "");
  } else if (button.matches("[data-anyway]")) {
    const refused = decisionsOn(card).find(({ id }) => id === button.closest("[data-decision]").dataset.decision);
    if (refused) decide(card, { do: refused.do, choice: refused.choice, note: refused.note });
  } else if (button.name === "do") {
    decide(card, { do: button.value });
  }
}

// What the device cannot store is not sent, and the user must know.
function storing(work) {
  try {
    work();
  } catch (error) {
    if (error.name !== "QuotaExceededError") throw error;
    tell("This browser's storage is full, so that was neither kept nor sent.", false);
  }
}

document.addEventListener("click", ({ target, detail }) => {
  // After the first half of a double tap, another button may lie under the finger.
  if (detail > 1 && !target.matches("[data-pick]")) return;
  const card = target.closest("form[data-kept]");
  if (target.id === "send") {
    storing(() => cards().forEach((one) => one.dataset.state === "selected" && confirmAnswer(one)));
  } else if (card && target.matches("button") && !refusedAsMoved(card)) {
    storing(() => tapOn(card, target));
  }
});

document.addEventListener("input", ({ target }) => {
  const card = target.closest("form[data-kept]");
  if (card) storing(() => keepDraft(card, { note: target.value }));
});

onQueueChange(showDecisions);
