// The dialog in which a rubric is changed.

import { $, $$, post, show } from "./common.js";

export function editRubric(sheet, redraw) {
  const dialog = $("#editor"), form = $("form", dialog), rows = $("ol", dialog), before = rows.innerHTML;
  const items = () => $$("li", rows)
    .map((row) => ({ id: row.dataset.id, points: $("input", row).value, text: $("textarea", row).value }))
    .filter((item) => item.id || item.points.trim() || item.text.trim());

  function addRow() {
    rows.append($("template", dialog).content.cloneNode(true));
    $("li:last-child input", rows).focus();
  }

  function addUp() {
    const total = items().reduce((sum, item) => sum + Math.max(0, parseFloat(item.points.replace(",", ".")) || 0), 0);
    $("output", dialog).textContent = `Adds up to ${+total.toFixed(2)} of ${+sheet.dataset.points}`;
  }

  form.oninput = addUp;
  form.onclick = ({ target }) => {
    if (target.matches("[data-add]")) addRow();
    if (target.matches("[data-remove]")) target.closest("li").remove();
    if (target.matches("[data-close]")) dialog.close();
    addUp();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { notebook, part, rubric } = sheet.dataset;
    try {
      const { said } = await post("do/rubric", { notebook, part, rubric, items: items() });
      dialog.close();
      redraw(said);
    } catch (error) {
      show($(".trouble", dialog), `Not saved. ${error.message}`);
    }
  };
  dialog.onclose = () => {
    rows.innerHTML = before;
    if (!$(".trouble", dialog).hidden) redraw();  // another marker may have changed it
    show($(".trouble", dialog), "");
    $("#workspace").focus();
  };
  dialog.showModal();
  if (!rows.children.length) addRow();
  $("input", rows).select();
  addUp();
}
