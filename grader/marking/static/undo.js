// Takes back the marker's last action. Where that would overwrite a later change, it asks first.

import { $, post } from "./common.js";

export const isUndo = (event) => (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";

// Resolves to "undo" or "leave", or to "" if the question was dismissed.
function ask({ question, can_undo: canUndo }) {
  const dialog = $("#undoing");
  $("p", dialog).textContent = question;
  $("[value=undo]", dialog).hidden = !canUndo;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// Returns what to say and, if something was undone, the address of the page that shows it.
export async function undo() {
  let reply = await post("undo", {});
  while (reply.question) {
    const choice = await ask(reply);
    if (!choice) return { said: "" };
    reply = await post("undo", { choice, action: reply.action, question: reply.question });
  }
  return reply;
}

export function goTo(address, said) {
  sessionStorage.said = said;
  location.href = address;
}
