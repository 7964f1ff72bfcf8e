// Gives each recorded explorer its controls. A control picks one of the pictures that the build has drawn.
(() => {
  function element(name, properties = {}, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  }

  const menu = (labels) => element("select", {}, ...labels.map((label, index) => new Option(label, index)));

  function labelled(text, input, ...after) {
    return element("label", {}, element("span", {}, text), input, ...after);
  }

  function setUp(figure) {
    const scenes = JSON.parse(figure.dataset.scenes);
    const picture = figure.querySelector("img");
    const sceneControls = element("div", { className: "scene" });
    const marks = element("div");
    // Kept, so that the browser holds these pictures ready.
    const fetched = new Map();
    let scene, inputs;

    const positions = () => inputs.map((input) => Number(input.value));
    const frameAt = (places) =>
      scene.frames[places.reduce((index, place, axis) => index * scene.controls[axis].values.length + place, 0)];

    function fetchNeighbours() {
      scene.controls.forEach((control, axis) => {
        for (const place of [positions()[axis] - 1, positions()[axis] + 1]) {
          if (place < 0 || place >= control.values.length) continue;
          const [address] = frameAt(positions().map((held, other) => (other === axis ? place : held)));
          if (!fetched.has(address)) fetched.set(address, element("img", { src: figure.dataset.root + address }));
        }
      });
    }

    function show() {
      const [address, readout, credit] = frameAt(positions());
      picture.src = figure.dataset.root + address;
      figure.querySelector(".readout").textContent = readout;
      figure.querySelector(".credit").textContent = credit;
      inputs.forEach((input, axis) => {
        if (input.type !== "range") return;
        const label = scene.controls[axis].values[input.value];
        input.setAttribute("aria-valuetext", label);
        input.nextSibling.textContent = label;
      });
    }

    function mark(input, label, index, [across, down]) {
      const button = element("button", { className: "mark", title: label, ariaLabel: label, tabIndex: -1 });
      button.style.cssText = `left:${100 * across}%;top:${100 * down}%`;
      button.onclick = () => {
        input.value = index;
        input.dispatchEvent(new Event("input", { bubbles: true }));
      };
      return button;
    }

    function open(index) {
      scene = scenes[index];
      sceneControls.replaceChildren();
      marks.replaceChildren();
      inputs = scene.controls.map((control) => {
        const input = control.is_slider
          ? element("input", { type: "range", max: control.values.length - 1 })
          : menu(control.values);
        input.value = control.start;
        const value = control.is_slider ? [element("span", { className: "value", ariaHidden: "true" })] : [];
        sceneControls.append(labelled(control.label, input, ...value));
        control.marks?.forEach((place, at) => {
          if (place) marks.append(mark(input, control.values[at], at, place));
        });
        return input;
      });
      show();
    }

    if (scenes.length > 1) {
      const chooser = menu(scenes.map(({ title }) => title));
      chooser.className = "chooser";
      chooser.oninput = () => open(chooser.value);
      figure.querySelector(".settings").append(labelled("Try", chooser));
    }
    figure.querySelector(".settings").append(sceneControls);
    picture.after(marks);
    sceneControls.oninput = show;
    for (const sign of ["input", "focusin", "pointerenter"]) figure.addEventListener(sign, fetchNeighbours);
    open(0);
  }

  document.querySelectorAll(".recording").forEach(setUp);
})();
