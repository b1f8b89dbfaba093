// The bar and the list that say, on every page, what has become of this device's decisions.
import { decisions, discard, isOnItsWay, isSettled, undo } from "./queue.js";

const VERBS = { close: "Close", keep: "Keep", defer: "Put off" };
const STATES = { waiting: "Waiting", undoing: "Waiting to be undone", sent: "Sent", refused: "Refused", undone: "Undone" };
const byId = (id) => document.getElementById(id);

export function wording(decision) {
  const title = decision.title ? `“${decision.title}”` : "an item";
  if (decision.do !== "answer") return `${VERBS[decision.do]} ${title}`;
  return decision.choice ? `Answer “${decision.choice}” to ${title}` : `Clear the answer to ${title}`;
}

export function standing(decision) {
  const why = decision.message || (isOnItsWay(decision) ? "Kept on this device until Cockpit has it." : "");
  return `${STATES[decision.state]}: ${wording(decision)}. ${why}`.trim();
}

const isSameItem = (one, other) => one.workspace === other.workspace && one.item === other.item;
const stands = (decision) => ["waiting", "sent"].includes(decision.state);
// A decision that was sent, but did not do all that the user meant, has a message.
export const needsALook = (decision) => decision.state === "refused" || (decision.state === "sent" && Boolean(decision.message));

// Of several decisions on one item, the latest is undone first.
function canUndo(decision, all) {
  const later = all.filter((other) => other.turn > decision.turn && isSameItem(other, decision));
  return stands(decision) && !decision.isFinal && !later.some((other) => stands(other) && !other.isFinal);
}

function drawRow(decision, all) {
  let row = byId(`decision-${decision.id}`);
  if (!row) {
    row = byId("decision-row").content.firstElementChild.cloneNode(true);
    row.id = `decision-${decision.id}`;
    row.dataset.decision = decision.id;
    byId("decision-rows").prepend(row);
  }
  row.dataset.standing = needsALook(decision) ? "refused" : decision.state;
  row.querySelector(".standing").textContent = standing(decision);
  row.querySelector(".quiet").textContent = [decision.place, decision.note && `Your note: ${decision.note}`].filter(Boolean).join(" · ");
  row.querySelector("[data-undo]").hidden = !canUndo(decision, all);
  row.querySelector("a").hidden = decision.state !== "refused";
  row.querySelector("a").href = `/triage#${encodeURIComponent(decision.card)}`;
  // One that may be under way can only be undone, unless the server has said that it cannot take it.
  row.querySelector("[data-discard]").hidden = !(needsALook(decision) || (isOnItsWay(decision) && decision.message));
  return row;
}

export function showDrawer(chosen) {
  const all = decisions();
  const rows = new Set(all.map((decision) => drawRow(decision, all)));
  for (const row of [...byId("decision-rows").children]) if (!rows.has(row)) row.remove();

  const [waiting, refused] = [all.filter(isOnItsWay).length, all.filter(needsALook).length];
  const counts = [refused && `${refused} to look at`, waiting && `${waiting} waiting`].filter(Boolean);
  const isTriage = location.pathname === "/triage";
  byId("decided").textContent = (isTriage ? "" : "Triage: ") + (counts.join(", ") || "All sent");
  byId("bar").classList.toggle("aside", !isTriage);
  byId("decided").classList.toggle("problem", refused > 0);
  byId("decided").hidden = !all.length;

  // The button always names the decision that it would undo, and holds that decision's id.
  const last = all.findLast((one) => stands(one) && !one.isFinal);
  byId("undo").hidden = !(isTriage && last);
  byId("undo").dataset.decision = last?.id ?? "";
  byId("undo").textContent = last ? `Undo: ${wording(last)}` : "Undo";

  byId("send").hidden = !chosen;
  byId("send").textContent = `Send ${chosen} decision${chosen === 1 ? "" : "s"}`;
  byId("bar").hidden = !(counts.length || chosen || (isTriage && all.length));
}

document.addEventListener("click", ({ target, detail }) => {
  const id = target.closest("[data-decision]")?.dataset.decision;
  if (target.id === "decided") {
    byId("drawer").showModal();
  } else if (target.matches("#drawer a")) {
    byId("drawer").close();
  } else if (target.id === "clear-sent") {
    for (const one of decisions()) if (isSettled(one) && !needsALook(one)) discard(one.id);
  } else if (detail > 1) {
    // The second half of a double tap would land on the next decision.
  } else if (target.matches("[data-undo]")) {
    undo(id);
  } else if (target.matches("[data-discard]")) {
    discard(id);
  }
});
