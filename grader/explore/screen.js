// Shows an explorer's picture and read-out, and reports where the pointer is pressed or dragged.
const REMEMBERED = 40;

function render({ model, el }) {
  const picture = document.createElement("img");
  const [width, height] = model.get("size");
  picture.alt = model.get("alt");
  picture.draggable = false;
  picture.style.cssText = `display:block;contain:strict;width:${width}px;max-width:100%;aspect-ratio:${width}/${height}`;
  const readout = document.createElement("div");
  readout.setAttribute("role", "status");
  // A fixed height keeps the page still when the text changes.
  readout.style.cssText = `contain:strict;height:4.5em;line-height:1.5;overflow:auto;max-width:${width}px;margin-top:4px;
    white-space:pre-wrap;color:var(--jp-content-font-color1, inherit)`;
  const remark = document.createElement("div");
  remark.style.cssText = `max-width:${width}px;box-sizing:border-box;padding:4px 12px;line-height:1.5;white-space:pre-wrap;
    border-left:5px solid rgb(213,94,0);color:var(--jp-content-font-color1, inherit)`;
  // Changing a text node is cheaper than replacing it, after which the page must match its styles again.
  const readoutText = readout.appendChild(new Text());
  el.classList.add("explorer-screen");
  el.append(picture, remark, readout);

  function showPicture() {
    // A data address loads within this task. A blob's would wait for another process.
    if (model.get("picture")) picture.src = `data:image/jpeg;base64,${model.get("picture")}`;
  }
  function showReadout() {
    readoutText.data = model.get("readout");
  }
  function showState() {
    remark.textContent = model.get("remark");
    remark.hidden = !model.get("remark");
    picture.style.opacity = model.get("stale") ? 0.25 : "";
    el.dataset.stale = model.get("stale");
    el.dataset.failed = model.get("failed");
    readout.style.fontWeight = model.get("failed") ? "bold" : "";
  }
  model.on("change:picture", showPicture);
  model.on("change:readout", showReadout);
  for (const name of ["remark", "stale", "failed"]) model.on(`change:${name}`, showState);
  showPicture();
  showReadout();
  showState();

  if (model.get("clickable")) {
    picture.style.cursor = "crosshair";
    picture.style.touchAction = "none";
    let press = null;
    let gestures = [];
    // While the kernel is busy, ipywidgets keeps only the newest state. So each state repeats the last presses.
    function report(event) {
      const box = picture.getBoundingClientRect();
      const at = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
      press ??= { id: performance.timeOrigin + event.timeStamp, press: at };
      gestures = [...gestures.filter(({ id }) => id !== press.id), { ...press, at }].slice(-REMEMBERED);
      model.set("gestures", JSON.stringify(gestures));
      model.save_changes();
    }
    picture.onpointerdown = (event) => {
      if (event.button !== 0) return;
      press = null;
      picture.setPointerCapture(event.pointerId);
      report(event);
    };
    picture.onpointermove = (event) => press && report(event);
    picture.onpointerup = picture.onpointercancel = () => (press = null);
  }
}

export default { render };
