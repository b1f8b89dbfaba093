// An app on a phone's home screen has no address bar, and its storage is its own. So the link is pasted here.
const form = document.querySelector("form");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  // Only the secret is taken. The link may name another address of this server, and must lead to no other site.
  const secret = form.elements.link.value.replace(/[ \t]*\n\s*/g, "").match(/\/sign-in\/([\w-]{32})/)?.[1];
  if (secret) location.assign(`/sign-in/${secret}`);
  else document.getElementById("fault").textContent = "That is not a whole sign-in link. One has /sign-in/ in it.";
});
