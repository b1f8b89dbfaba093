// Keeping the page current. The server says only that something changed, and the page is fetched again.
import { fetchWithKey, key } from "./key.js";

const SILENCE = 7000;
const SETTLES_IN = 1000;
// What the user, or this script, has done to an element outlives an update.
const OWN = new Set(["open", "aria-busy", "readonly", "data-settling"]);
// A connection is neither up nor lost while it is being made.
export const connection = { isUp: false, isLost: false };
// The numbers of the last page that was asked for, and of the one on screen.
export const pages = { asked: 0, shown: 0 };
let listeners, stream, watchdog, retry, fetching, again;

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (OWN.has(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    fresh.hasAttribute(name) ? old.setAttribute(name, fresh.getAttribute(name)) : old.removeAttribute(name);
  }
  let [wanted, place] = [[...fresh.childNodes], old.firstChild];
  // A conversation keeps what was read before its latest page, unless a gap would lie between the two.
  const first = "grows" in old.dataset && fresh.querySelector("[data-block]");
  const joint = first && document.getElementById(first.id);
  if (joint) [wanted, place] = [wanted.slice(wanted.indexOf(first)), joint];
  const ids = new Set(wanted.map((node) => node.id));
  if (!joint) {
    for (const node of [...old.children]) if (node.id && !ids.has(node.id)) node.remove();
    place = old.firstChild;
  }
  for (const node of wanted) {
    let twin = place;
    // An element with an id is never moved past others, since that would take the focus from it.
    if (node.id) while (twin && twin.id !== node.id) twin = twin.nextSibling;
    if (twin && twin.nodeName === node.nodeName && twin.id === node.id) {
      while (place !== twin) [place] = [place.nextSibling, place.remove()];
      patch(twin, node);
      place = twin.nextSibling;
    } else {
      old.insertBefore(node, place);
    }
  }
  while (place) [place] = [place.nextSibling, place.remove()];
}

function tops() {
  const cards = [...document.querySelectorAll("[data-request], [data-guarded]")];
  return new Map(cards.map((card) => [card, card.getBoundingClientRect().top]));
}

// A tap that was already on its way must not land on a card that has just come or moved.
function settle(before) {
  for (const [card, top] of tops()) {
    if (before.get(card) === top) continue;
    card.dataset.settling = "";
    clearTimeout(card.settling);
    card.settling = setTimeout(() => delete card.dataset.settling, SETTLES_IN);
  }
}

// A page opens as an empty frame, so the browser could not go to the card that a link named.
function arrive() {
  if (location.hash) location.replace(location.hash);
  else showFoot();
}

// A conversation opens at its end, and stays there while it grows.
const foot = () => document.querySelector("[data-foot]");
const showFoot = () => foot()?.scrollIntoView({ block: "end" });
const footEnd = () => foot()?.getBoundingClientRect().bottom;

// Such a page is fetched again only after a button. A review, for one, must not change under its reader.
const holdsStill = () => Boolean(document.querySelector("[data-still]"));

function show(isUp) {
  const wasUp = connection.isUp;
  const banner = document.getElementById("offline");
  Object.assign(connection, { isUp, isLost: !isUp });
  banner.hidden = isUp;
  banner.textContent = isUp ? "" : "The connection is lost. What you see may be out of date.";
  document.documentElement.dataset.connection = isUp ? "up" : "lost";
  if (isUp && !wasUp) listeners.onReturn();
  if (isUp !== wasUp) listeners.onPage();
}

function keepUp() {
  if (fetching) again ||= keepUp;
  else if (!holdsStill()) refresh();
  else if (stream.readyState === EventSource.OPEN) show(true);
}

export async function refresh() {
  if (fetching) return void (again = refresh);
  fetching = true;
  pages.asked += 1;
  try {
    const response = await fetchWithKey(location.pathname + location.search);
    if ([401, 429].includes(response.status)) return location.replace("/locked");
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [before, isFirst, endBefore] = [tops(), !pages.shown, footEnd()];
    for (const id of ["top", "main"]) patch(document.getElementById(id), page.getElementById(id));
    pages.shown = pages.asked;
    // Decisions that the page still lacks are drawn first, or their cards would seem to have moved.
    listeners.onPage();
    document.dispatchEvent(new Event("page"));
    if (endBefore <= innerHeight && footEnd() > endBefore) scrollBy(0, footEnd() - endBefore);
    isFirst ? arrive() : settle(before);
    document.title = page.title;
    document.body.dataset.edition = page.body.dataset.edition;
    if (stream?.readyState === EventSource.OPEN) show(true);
  } catch {
    lose();
  } finally {
    fetching = false;
    const next = again;
    again = null;
    next?.();
  }
}

function hangUp() {
  stream?.close();
  clearTimeout(watchdog);
  clearTimeout(retry);
}

function lose() {
  hangUp();
  show(false);
  retry = setTimeout(connect, 1000);
}

function connect() {
  hangUp();
  // A browser allows few connections to one server, so a page that is out of sight gives up its own.
  if (document.hidden) return void (connection.isUp = false);
  stream = new EventSource(`/events?key=${key()}`);
  watchdog = setTimeout(lose, SILENCE);
  stream.onerror = () => {
    const wasRefused = stream.readyState === EventSource.CLOSED;
    lose();
    if (wasRefused) refresh();
  };
  stream.addEventListener("progress", ({ data }) => listeners.onProgress(JSON.parse(data)));
  stream.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE);
    data === document.body.dataset.edition ? show(true) : keepUp();
  };
}

export function follow(given) {
  listeners = given;
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  addEventListener("offline", lose);
  connect();
  refresh();
}
