"""Takes the README's slide and explorer from a built site. Run: python -m docs.pictures.make_site site"""

import io
import sys
from pathlib import Path

from PIL import Image

from tests.support.lab import chromium

HERE, SITE = Path(__file__).parent, Path(sys.argv[1]).resolve()

with chromium(1280, 720) as page:
    page.goto((SITE / "slides/week6.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    canoe = "Reveal.getSlides().findIndex((slide) => slide.querySelector('img.figure[alt*=mask]'))"
    page.evaluate(f"Reveal.slide({canoe}, 0, 99)")
    page.wait_for_timeout(1000)
    page.screenshot(path=HERE / "slide.jpg", quality=85)

    page.goto((SITE / "01_image_processing.html").as_uri())
    explorer = page.locator(".recording", has_text="assuming 30 px").first
    slider, frames = explorer.locator("input[type=range]").last, []
    slider.press("Home")
    for _ in range(int(slider.get_attribute("max") or 0) + 1):
        explorer.locator("img").evaluate("(picture) => picture.decode()")
        frames.append(Image.open(io.BytesIO(explorer.screenshot())).convert("RGB").quantize(48))
        slider.press("ArrowRight")
    frames[0].save(HERE / "explorer.gif", save_all=True, append_images=frames[1:], duration=700, loop=0)
