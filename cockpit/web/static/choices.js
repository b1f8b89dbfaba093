// A question that takes one answer takes a choice or the user's own words, whichever came last.
document.addEventListener("input", ({ target }) => {
  const question = target.closest(".choices");
  if (target.matches(".choices textarea") && target.value.trim()) {
    for (const choice of question.querySelectorAll("[type=radio]")) choice.checked = false;
  } else if (target.matches(".choices [type=radio]")) {
    question.querySelector("textarea").value = "";
  }
});
