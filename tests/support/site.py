"""Measures pages and slides in Chromium, as a reader sees them."""

from urllib.parse import unquote

from bs4 import BeautifulSoup

# Each formula, table, picture and listing that reaches past the page's edge, or hides a part of itself.
CUT_OFF = """() => [...document.querySelectorAll("main :is(math, table, img, pre:not(.output), select)")]
  .filter((element) => {
    const box = element.getBoundingClientRect();
    const hides = element.clientWidth && element.scrollWidth > element.clientWidth + 2;
    return box.width && (box.left < 0 || box.right > innerWidth || (hides && element.localName !== "select"));
  })
  .map((element) => element.localName + ": " + element.textContent.slice(0, 60))"""

# What is wrong with the slide that shows, once all of its steps do.
SLIDE_FAULTS = """() => {
  const sheet = Reveal.getCurrentSlide().querySelector(".sheet");
  const faults = new Set();
  const top = sheet.querySelector("h2")?.getBoundingClientRect().bottom ?? 0;
  for (const element of sheet.querySelectorAll(".body *")) {
    const box = element.getBoundingClientRect();
    if (!box.width || element.closest(".credit") || element.parentElement.closest("math")) continue;
    const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 2;
    if (box.left < 20 || box.right > 1260 || spills) faults.add("too wide");
    if (box.top < top - 1 || box.bottom > 704) faults.add("too tall");
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    if ((hasText || element.localName === "math") && parseFloat(getComputedStyle(element).fontSize) < 22)
      faults.add("small text");
    // A figure's text is drawn 18 pixels high for the width that its tag states.
    const isWhole = element.naturalWidth && box.width > element.getAttribute("width") - 1;
    if (element.localName === "img" && !isWhole) faults.add("a missing or shrunken picture");
  }
  return [...faults];
}"""


def slides_of(page, deck):
    """Goes to the last step of each slide in turn, and yields its number."""
    page.goto(deck.as_uri())
    page.wait_for_function("Reveal.isReady()")
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate("document.fonts.ready")
    for index in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate(f"Reveal.slide({index}, 0, 99)")
        yield index + 1


def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def dead_links(folder):
    pages = {path.resolve(): read(path) for path in folder.rglob("*.html")}
    dead = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            file, _, place = (tag.get("href") or tag["src"]).partition("#")
            target = (path.parent / file).resolve() if file else path
            is_outward_link = tag.name == "a" and file.startswith("http")
            if not is_outward_link and not (
                target.exists() and (not place or pages[target].find(id=unquote(place)))
            ):
                dead.append((path.name, file, place))
    return dead
