// Marking one question. The server draws each sheet; this keeps what the marker enters, and reads the keys.
// Letters always go to the comment, with any digits that ran on into them, so that a sentence cannot change a mark.

import { $, $$, isSending, isTyping, matches, post, say, show } from "./common.js";
import { editRubric } from "./editor.js";
import { goTo, isUndo, undo } from "./undo.js";
import "./pages.js";

const SECONDS_BETWEEN_CLAIMS = 10, COMMENTS_SHOWN = 3, BOUNCE_MILLISECONDS = 300;
// Keys that follow each other more quickly than this are one piece of typing.
const PAUSE_MILLISECONDS = 1000;
const IN_A_NUMBER = /^[\d.,/+−-]$/;
const workspace = $("#workspace"), query = new URLSearchParams(location.search), tab = Math.random().toString(36);

let sheet = { dataset: { notebook: query.get("notebook"), part: query.get("part") } };
let seen = query.has("at") ? { [query.get("at")]: "" } : {};
let alone = query.has("alone"), saved, entry, lastSaved, savedAt = -Infinity;
// The keys that have just changed the mark, each with its time and the entry before it. They may turn out to begin
// "1,5" or "2nd sentence".
let run = [], isRefused = false;
// The keys that were taken as the beginning of the comment. Tab gives them back to the mark.
let taken = null;
// The comment as it was typed, and how far down the matching earlier ones the marker has gone.
let recall = null;
// Keys pressed while a request is under way are meant for the next answer.
let backlog = null;

const draftKey = () => JSON.stringify([document.body.dataset.marker, sheet.dataset.notebook, sheet.dataset.part, Object.keys(seen).sort()[0]]);
const request = (action) => {
  const { notebook, part, rubric } = sheet.dataset;
  return { action, tab, alone, notebook, part, rubric, seen, entry };
};
const items = () => $$("[data-item]");
const rounded = (value) => +value.toFixed(2);
const pointsOf = (ids) => rounded(items().reduce((sum, item) => sum + ids.includes(item.dataset.item) * item.dataset.points, 0));

async function act(action, { discard = false, said = "", comment = "" } = {}) {
  if (backlog) return;
  backlog = [];
  workspace.ariaBusy = "true";
  let keys = [];
  try {
    const sent = request(action), reply = await post("sheet", sent);
    if (action === "save" && !reply.clash) [lastSaved, savedAt] = [{ part: sent.part, ...sent.entry }, performance.now()];
    if (!reply.clash && (discard || action === "save" || action === "clear")) localStorage.removeItem(draftKey());
    display(reply.html, reply.clash);
    if (comment && !entry.comment) change({ comment });
    if (reply.said || said) say(reply.said || said);
    if (entry && !reply.clash) keys = backlog;
  } catch (error) {
    show($("#problem") ?? $("#alarm"), `${action === "save" ? "Not saved. " : ""}${error.message}`);
  }
  backlog = null;
  workspace.ariaBusy = null;
  keys.forEach(press);
}

async function undoAndShow() {
  if (backlog) return;
  backlog = [];
  workspace.ariaBusy = "true";
  const { said, address, comment } = await undo().catch((error) => ({ said: error.message }));
  const keys = backlog;
  backlog = workspace.ariaBusy = null;
  workspace.focus({ preventScroll: true });
  if (!address) return say(said);
  if (!address.startsWith("mark?")) return goTo(address, said);
  const wanted = new URLSearchParams(address.slice("mark".length));
  const notebook = wanted.get("notebook"), part = wanted.get("part");
  if (wanted.has("at") || notebook !== sheet.dataset.notebook || part !== sheet.dataset.part) {
    [sheet, alone] = [{ dataset: { notebook, part } }, wanted.has("alone")];
    seen = wanted.has("at") ? { [wanted.get("at")]: "" } : {};
  }
  act("open", { said, comment });
  keys.forEach(press);
}

// After a clash: the others among the identical answers still get this marker's mark.
function keepTheirs(students) {
  const rest = Object.entries(seen).filter(([student]) => !students.includes(student));
  if (!rest.length) return act("skip", { discard: true });
  localStorage.removeItem(draftKey());
  seen = Object.fromEntries(rest);
  change({});
  act("save");
}

function display(html, isClash) {
  workspace.innerHTML = html;
  sheet = $("#sheet");
  seen = JSON.parse(sheet.dataset.seen ?? "{}");
  saved = JSON.parse(sheet.dataset.entry ?? "null");
  const draft = saved && JSON.parse(localStorage.getItem(draftKey()));
  entry = draft?.entry ?? saved;
  // A draft goes with what the marker saw when writing it, or it could overwrite a mark that was given since.
  if (draft && !isClash) for (const student in seen) seen[student] = draft.seen[student] ?? seen[student];
  endRun();
  recall = taken = null;
  const { notebook, part } = sheet.dataset, [at] = Object.keys(seen);
  history.replaceState(null, "", `?${new URLSearchParams({ notebook, part, ...(at && { at }), ...(alone && { alone }) })}`);
  if (entry) paint();
  ($("[data-focus]") ?? workspace).focus({ preventScroll: true });
  ($("#clash") ?? document.body).scrollIntoView({ block: $("#clash") ? "center" : "start" });
}

function change(changes) {
  entry = { ...entry, ...changes };
  if (JSON.stringify(entry) === JSON.stringify(saved)) localStorage.removeItem(draftKey());
  else localStorage.setItem(draftKey(), JSON.stringify({ entry, seen }));
  show($("#problem"), "");
  paint();
}

function paint() {
  for (const item of items()) item.ariaPressed = Boolean(entry.items?.includes(item.dataset.item));
  $("#typed").placeholder = entry.items ? pointsOf(entry.items) : JSON.parse(sheet.dataset.automatic) ?? "–";
  $("#typed").classList.toggle("chosen", Boolean(entry.items));
  for (const name of ["typed", "comment"]) if ($(`#${name}`).value !== entry[name]) $(`#${name}`).value = entry[name];
  $("#unsaved").hidden = !localStorage.getItem(draftKey());
  if (taken && !entry.comment.startsWith(taken.comment + taken.text)) taken = null;
  show($("#digits"), taken ? `“${taken.text}” went into the comment. If it was meant as the mark, press Tab.` : "");
  const found = earlierComments(), first = Math.max(0, (recall?.at ?? 0) - COMMENTS_SHOWN + 1);
  for (const row of $$("#comments li")) {
    row.hidden = !found.slice(first, first + COMMENTS_SHOWN).includes(row);
    row.ariaCurrent = row === found[recall?.at];
  }
}

const earlierComments = () => $$("#comments li").filter((row) => matches(row.textContent, recall?.typed ?? entry.comment));

function reuseComment(step) {
  const found = earlierComments(), typed = recall?.typed ?? entry.comment;
  const at = Math.max(-1, Math.min(found.length - 1, (recall?.at ?? -1) + step));
  recall = at < 0 ? null : { typed, at };
  change({ comment: found[at]?.textContent ?? typed });
}

function toggle(id) {
  const chosen = items().map((item) => item.dataset.item).filter((other) => Boolean(entry.items?.includes(other)) !== (other === id));
  change({ items: chosen.length ? chosen : null, typed: "" });
}

// Markers may have added items that are other ways to the same points, and then not all of them fit.
function giveFullMarks() {
  const most = +sheet.dataset.points, chosen = [];
  for (const { dataset } of items()) {
    if (dataset.points > 0 && pointsOf([...chosen, dataset.item]) <= most) chosen.push(dataset.item);
  }
  change({ items: chosen, typed: pointsOf(chosen) === most ? "" : `${most}` });
}

// The mark first, and at the second press its comment too.
function repeatLast() {
  if (lastSaved?.part !== sheet.dataset.part) return;
  const { items, typed, comment } = lastSaved, isAgain = `${[entry.items, entry.typed]}` === `${[items, typed]}` && entry !== saved;
  change({ items, typed, comment: entry.comment || (isAgain ? comment : "") });
}

function write(name, text) {
  change({ [name]: text });
  $(`#${name}`).focus();
  $(`#${name}`).setSelectionRange(text.length, text.length);
}

function endRun() {
  [run, isRefused] = [[], false];
}

const textOf = (keys) => keys.map(({ key }) => key).join("");

function pressDigit(key, time) {
  run.push({ key, time, before: entry });
  taken = null;
  isRefused ||= !"09".includes(key) && !items()[key - 1];
  if (isRefused) {
    change(run[0].before);
    show($("#problem"), `“${textOf(run)}” names an item that is not there. To type a mark, press = first.`);
  } else if (key === "9") giveFullMarks();
  else if (key === "0") change({ items: [], typed: "" });
  else toggle(items()[key - 1].dataset.item);
}

function typeMark(key, time) {
  run.push({ key, time, before: entry });
  [taken, isRefused] = [null, false];
  change(run[0].before);
  write("typed", textOf(run));
}

// What was typed since the last pause is part of the comment, and the mark is again what it was before.
function startComment(key, time) {
  const isPause = (next, at) => next.time - (run[at - 1]?.time ?? -Infinity) > PAUSE_MILLISECONDS;
  const typing = key === " " ? run : [...run, { time }];
  const keys = run.slice(isRefused ? 0 : Math.max(0, typing.findLastIndex(isPause))), text = textOf(keys);
  const { items, typed, comment } = entry, canBeMark = text && !isRefused;
  endRun();
  change(keys[0]?.before ?? {});
  write("comment", comment + text + (comment + text ? key : key.trim()));
  taken = canBeMark ? { items, typed, comment, text } : null;
  paint();
}

function giveBack() {
  const { items, typed, comment, text } = taken, rest = entry.comment.slice((comment + text).length);
  taken = null;
  change({ items, typed });
  write("comment", comment + (comment ? rest : rest.trimStart()));
}

// Returns whether the key meant something.
function pressOnSheet(key, time) {
  if (/^\d$/.test(key) && items().length) pressDigit(key, time);
  else if (IN_A_NUMBER.test(key) && (run.length || key !== "/")) typeMark(key, time);
  else if (key === "Dead" || key === "Process") {
    startComment("", time);  // the browser goes on to type an accent, or through an input method
    return false;
  } else if ([...key].length > 1) return false;
  else if (!" =*?/".includes(key) || (run.length && key === " ")) startComment(key, time);
  else {
    endRun();
    if (key === "=") write("typed", "");
    else if (key === " ") repeatLast();
    else if (key === "*") editRubric(sheet, (said) => act("open", { said }));
    else if (key === "?") $("#keys").showModal();
    else location.href = "students";
  }
  return true;
}

function press(event) {
  if (backlog) return backlog.push(event);
  const { key } = event, field = document.activeElement.closest("#typed, #comment");
  const isCharacter = [...key].length === 1;
  if (isUndo(event) && !field?.value) {
    if (!event.repeat) undoAndShow();
  } else if (!entry || event.metaKey || (event.ctrlKey !== event.altKey && key !== "Enter")) return false;
  else if (isSending(event)) {
    if (!field && document.activeElement.matches("a, button, summary")) return false;
    const isBounce = event.repeat || (entry === saved && performance.now() - savedAt < BOUNCE_MILLISECONDS);
    if (!isBounce && !$("#clash") && !isRefused) act("save");
  } else if (key === "Escape") {
    endRun();
    workspace.focus({ preventScroll: true });
  } else if (key === "Tab" && !event.shiftKey && taken) giveBack();
  else if (/^Arrow(Down|Up)$/.test(key) && (recall || (key === "ArrowDown" && earlierComments().length))) {
    reuseComment(key === "ArrowDown" ? 1 : -1);
  } else if (field?.id === "typed" && isCharacter && !IN_A_NUMBER.test(key)) startComment(key, event.timeStamp);
  else if (field?.id === "typed" && isCharacter && run.length) typeMark(key, event.timeStamp);
  else if (field) {
    // The browser types a live key by itself, but not one from the backlog.
    if (event.defaultPrevented && isCharacter) write(field.id, field.value + key);
    return false;
  } else if (key === "ArrowLeft") act("previous");
  else if (key === "ArrowRight") act(event.shiftKey ? "skip" : "next");
  else if (key === "Tab" && !event.shiftKey && document.activeElement === workspace) $("#comment").focus();
  else if (key === " " && document.activeElement.matches("button, summary")) return false;
  else return !(event.repeat && /^\d$/.test(key)) && pressOnSheet(key, event.timeStamp);
  return true;
}

// Before the handler of pages.js, and before a focused button acts.
document.addEventListener("keydown", (event) => {
  if ($("dialog[open]") || (!entry && isTyping(event))) return;
  if (backlog && (event.key.startsWith("F") && event.key.length > 1 || event.metaKey || event.ctrlKey && event.key !== "z")) return;
  if (press(event)) event.preventDefault();
}, true);

workspace.addEventListener("focusin", ({ target }) => target.matches("#comment") && !isRefused && endRun());

workspace.addEventListener("input", ({ target }) => {
  if (!target.matches("#typed, #comment")) return;
  endRun();
  recall = null;
  if (target.id === "typed") taken = null;
  change({ [target.id]: target.value });
});

workspace.addEventListener("click", (event) => {
  const picture = event.target.closest(".figures button")?.firstElementChild ?? event.target.closest("#answer img");
  if (picture) {
    $("#zoom img").src = picture.src;
    return $("#zoom").showModal();
  }
  const button = event.target.closest("button");
  if (!button || button.closest("dialog") || backlog) return;
  const { act: action, item, key, theirs } = button.dataset;
  endRun();
  workspace.focus({ preventScroll: true });
  if (item) toggle(item);
  else if (key) pressOnSheet(key, event.timeStamp);
  else if (button.closest("#comments")) change({ comment: button.textContent });
  else if (action === "clear") {
    change({ items: null, typed: "" });
    act(action);
  } else if (action === "keep") keepTheirs(JSON.parse(theirs));
  else if (action) act(action);
  endRun();
});

document.addEventListener("click", ({ target }) => target.closest("[data-undo]") && undoAndShow());

for (const dialog of $$("dialog")) dialog.addEventListener("close", () => workspace.focus({ preventScroll: true }));
setInterval(() => backlog || post("sheet", request("stay")).catch(() => {}), 1000 * SECONDS_BETWEEN_CLAIMS);
addEventListener("pagehide", () => navigator.sendBeacon("sheet", JSON.stringify(request("leave"))));
act("open");
