// The forms and keys of every page.

import { $, $$, isSending, isTyping, matches, post, say, show } from "./common.js";
import { goTo, isUndo, undo } from "./undo.js";

// A form that the page can do without reloading for is drawn again alone, so the others keep their text.
async function swap(section) {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const next = section.nextElementSibling && $("input:not([type=hidden])", section.nextElementSibling);
  section.replaceWith(page.getElementById(section.id) ?? "");
  next?.focus();
  next?.select();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.do) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const { said } = await post(`do/${form.dataset.do}`, Object.fromEntries(new FormData(form, event.submitter)));
    if (form.closest("[data-swap]")) {
      await swap(form.closest("[data-swap]"));
      say(said);
    } else {
      sessionStorage.said = said;
      location.reload();
    }
  } catch (error) {
    show($(".trouble", form) ?? $("#alarm"), `Not saved. ${error.message}`);
    form.ariaBusy = null;
  }
});

async function undoAndShow() {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  try {
    const { said, address } = await undo();
    if (address) return goTo(address, said);
    say(said);
  } catch (error) {
    say(error.message);
  }
  document.body.ariaBusy = null;
}

// The marking sheet has a way of its own, which needs no new page.
const undoesHere = !$("#workspace");
if (undoesHere) $("[data-undo]").addEventListener("click", undoAndShow);

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (isUndo(event) && undoesHere && !(isTyping(event) && event.target.value !== event.target.defaultValue)) {
    event.preventDefault();
    if (!event.repeat) undoAndShow();
  } else if (event.key === "Enter" && event.repeat) {
    event.preventDefault();
  } else if (isSending(event) && event.target.matches("form textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (event.key === "/" && !isTyping(event) && !$("#sheet[data-entry]")) {
    event.preventDefault();
    location.href = "students";
  }
});

document.addEventListener("focusin", (event) => event.target.matches("input.link") && event.target.select());

$("#search")?.addEventListener("input", (event) => {
  for (const row of $$("[data-search]")) row.hidden = !matches(row.dataset.search, event.target.value);
});
$("#search")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter") $("[data-search]:not([hidden]) a")?.click();
});

if (sessionStorage.said) say(sessionStorage.said);
sessionStorage.removeItem("said");
