// A session's pages: reading further back in a conversation, and commenting on the lines of a review.
import { fetchWithKey } from "./key.js";
import { tell } from "./sending.js";

async function showEarlier(link) {
  if (link.ariaBusy === "true") return;
  link.ariaBusy = "true";
  try {
    const response = await fetchWithKey(link.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const earlier = [...page.getElementById("blocks").children];
    const first = link.nextElementSibling;
    if (!link.isConnected) return;
    const top = first.getBoundingClientRect().top;
    link.replaceWith(...earlier.filter((one) => one.id === link.id || (one.id && !document.getElementById(one.id))));
    scrollBy(0, first.getBoundingClientRect().top - top);
  } catch {
    link.ariaBusy = null;
    tell("The earlier part could not be fetched.", false);
  }
}

// Comments stay on this device until they are sent. Each is [[path, mark, number, text], words].
const form = () => document.getElementById("comments");
const store = () => `comments ${form().dataset.of}`;
const comments = () => JSON.parse(localStorage.getItem(store()) ?? "[]");
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function lineOf(span) {
  const text = span.textContent;
  return [span.closest("[data-path]").dataset.path, text[0], Number(span.dataset.line), [...text].slice(1, 300).join("")];
}

function showComments() {
  if (!form()) return;
  const all = comments();
  for (const span of document.querySelectorAll("[data-comment]")) delete span.dataset.comment;
  const buttons = all.map(([line, words]) => {
    for (const span of document.querySelectorAll(`[data-line="${line[2]}"]`)) {
      if (same(lineOf(span), line)) span.dataset.comment = words;
    }
    const textContent = `${line[0]}:${line[2]} ${words}`;
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick: () => comment(line) });
  });
  form().querySelector(".options").replaceChildren(...buttons);
  form().elements.comments.value = JSON.stringify(all);
  form().hidden = !all.length;
}

function keep(line, words) {
  const others = comments().filter(([one]) => !same(one, line));
  localStorage.setItem(store(), JSON.stringify(words.trim() ? [...others, [line, words.trim()]] : others));
  showComments();
}

function comment(line) {
  const dialog = document.getElementById("comment");
  const box = dialog.querySelector("textarea");
  dialog.querySelector("pre").textContent = line[1] + line[3];
  box.value = comments().find(([one]) => same(one, line))?.[1] ?? "";
  box.oninput = () => keep(line, box.value);
  dialog.querySelector("[data-drop]").onclick = () => {
    keep(line, "");
    dialog.close();
  };
  dialog.showModal();
}

// A review is fetched again after any button, and must then say if it is no longer what was read.
let firstSeen;

function showIfNewer() {
  if (!form()) return;
  firstSeen ??= form().elements.seen.value;
  document.getElementById("newer").hidden = firstSeen === form().elements.seen.value;
}

function act(event) {
  const [link, span] = ["#earlier", "[data-line]"].map((selector) => event.target.closest(selector));
  if (link) showEarlier(link);
  else if (span && !span.closest(":disabled") && getSelection().isCollapsed) comment(lineOf(span));
  else return;
  event.preventDefault();
}

document.addEventListener("click", act);
document.addEventListener("keydown", (event) => event.key === "Enter" && act(event));
document.addEventListener("page", showComments);
document.addEventListener("page", showIfNewer);
// A form is reset once the server has taken it.
document.addEventListener("reset", (event) => {
  if (event.target !== form()) return;
  localStorage.removeItem(store());
  showComments();
});
