// Starts reveal.js, keeps a clicker's keys working beside the explorers, and prints the deck as a handout.
(() => {
  const { Reveal, RevealNotes } = window;
  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    controls: false,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    defaultTiming: 60,
    plugins: [RevealNotes],
  });

  // A control that has the focus would take the keys for itself.
  function leaveControl() {
    if (document.activeElement.closest(".recording")) document.activeElement.blur();
  }
  addEventListener("keydown", (event) => ["PageUp", "PageDown", "Escape"].includes(event.key) && leaveControl(), true);
  addEventListener("pointerup", (event) => event.target.localName !== "select" && setTimeout(leaveControl));
  let pickedByPointer = false;
  addEventListener("pointerdown", () => (pickedByPointer = true));
  addEventListener("keydown", () => (pickedByPointer = false));
  addEventListener("change", () => pickedByPointer && leaveControl());
  Reveal.on("slidechanged", leaveControl);
  for (const figure of document.querySelectorAll(".recording")) figure.dataset.preventSwipe = "true";

  addEventListener("beforeprint", () => {
    const handout = Object.assign(document.createElement("div"), { className: "handout" });
    for (const sheet of document.querySelectorAll(".reveal .sheet")) {
      const copy = handout.appendChild(sheet.cloneNode(true));
      // A copy of a menu forgets what was chosen.
      const menus = sheet.querySelectorAll("select");
      for (const [index, menu] of copy.querySelectorAll("select").entries()) menu.value = menus[index].value;
      for (const step of copy.querySelectorAll(".fragment")) step.classList.add("visible");
    }
    document.body.append(handout);
  });
  addEventListener("afterprint", () => document.querySelector(".handout")?.remove());
})();
