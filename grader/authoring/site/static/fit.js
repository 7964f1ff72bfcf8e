// Makes whatever is wider than the page fit it. Browsers break no formula across lines by themselves.
(() => {
  const RELATIONS = /^[=≈≤≥<>∝⇒⇔⟺⟹→←]$/u;
  const SIGNS = /^[+−]$/u;
  const SMALLEST_TABLE_TEXT = 0.8;
  const main = document.querySelector("main");
  // Each puts one element back as it was built.
  let undos = [];

  function room(element) {
    const style = getComputedStyle(element);
    return element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  }
  const width = (element) => Math.max(element.scrollWidth, element.getBoundingClientRect().width);
  const isWideSpace = (node) => node.localName === "mspace" && parseFloat(node.getAttribute("width")) >= 1;
  const isOperator = (node, pattern) => node.localName === "mo" && pattern.test(node.textContent);

  function piece(formula, nodes) {
    const math = document.createElementNS(formula.namespaceURI, "math");
    math.setAttribute("displaystyle", formula.getAttribute("display") === "block");
    math.append(...nodes);
    return math;
  }

  function split(nodes, startsPiece) {
    const groups = [[]];
    let openBrackets = 0;
    for (const node of nodes) {
      const isBreak = openBrackets === 0 && startsPiece(node);
      if (isBreak) groups.push([]);
      if (!isBreak || !isWideSpace(node)) groups.at(-1).push(node);
      openBrackets += isOperator(node, /^[([{]$/u) - isOperator(node, /^[)\]}]$/u);
    }
    return groups.filter((group) => group.length);
  }

  // A derivation's lines, or else the one line.
  function lines(formula) {
    const copy = formula.cloneNode(true);
    const table = copy.children.length === 1 && copy.querySelector(":scope > mtable");
    const rows = table ? [...table.children] : [{ children: [copy] }];
    return rows.map((row) => [...row.children].flatMap((cell) => [...cell.children]));
  }

  // Breaks between two equations if that is enough, then before a relation, a sign or a sum. Shrinks last.
  function place(formula, nodes, line, available, breaks) {
    const math = piece(formula, nodes);
    line.append(math);
    if (width(math) <= available) return;
    if (!breaks.length) {
      math.style.fontSize = `${(0.98 * parseFloat(getComputedStyle(math).fontSize) * available) / width(math)}px`;
      return;
    }
    math.remove();
    for (const group of split(nodes, breaks[0])) place(formula, group, line, available, breaks.slice(1));
    if (breaks[0] === isWideSpace) line.classList.add("equations");
  }

  function breakFormula(formula, available) {
    const broken = Object.assign(document.createElement("span"), { className: "broken" });
    formula.replaceWith(broken);
    const isSum = (node) => /^[∑∫∏]/u.test(node.textContent);
    const breaks = [isWideSpace, (node) => isOperator(node, RELATIONS), (node) => isOperator(node, SIGNS), isSum];
    for (const nodes of lines(formula)) {
      place(formula, nodes, broken.appendChild(document.createElement("span")), available, breaks);
    }
    undos.push(() => broken.replaceWith(formula));
  }

  // Smaller text if that is enough. Otherwise each row becomes a paragraph, with a label before each entry.
  function fitTable(table) {
    const available = room(table.parentElement);
    if (width(table) <= available) return;
    undos.push(() => table.classList.remove("small", "stacked"));
    table.style.setProperty("--smallest", SMALLEST_TABLE_TEXT);
    table.classList.add("small");
    if (width(table) <= available) return;
    table.classList.replace("small", "stacked");
    const heads = table.querySelectorAll("thead th");
    for (const cell of table.querySelectorAll("tbody td:not(:first-child)")) {
      if (!heads[cell.cellIndex]?.textContent) continue;
      const label = Object.assign(document.createElement("b"), { innerHTML: `${heads[cell.cellIndex].innerHTML}: ` });
      cell.prepend(label);
      undos.push(() => label.remove());
    }
  }

  function fit() {
    for (const undo of undos.reverse()) undo();
    undos = [];
    main.querySelectorAll("table").forEach(fitTable);
    const measured = [...main.querySelectorAll("math")].map((formula) => {
      const block = formula.closest("p, li, td, div, main");
      return { formula, available: Math.min(room(block), room(main)), needed: width(formula) };
    });
    for (const { formula, available, needed } of measured) {
      if (available > 0 && needed > available + 1) breakFormula(formula, available);
    }
    // What still scrolls, such as a wide printed array, must do so by keyboard too.
    for (const listing of main.querySelectorAll("pre")) listing.tabIndex = width(listing) > listing.clientWidth + 4 ? 0 : -1;
  }

  let fittedTo = 0;
  document.fonts.ready.then(() => {
    new ResizeObserver(() => {
      if (fittedTo === main.clientWidth) return;
      fittedTo = main.clientWidth;
      requestAnimationFrame(() => {
        fit();
        main.dataset.fitted = fittedTo;
      });
    }).observe(main);
  });
  // A prediction's explanation has no width until it shows.
  main.addEventListener("change", (event) => event.target.type === "radio" && fit());
})();
