"""Takes the picture of the marking page, on the demo's class. Run: python -m docs.pictures.make_marking"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.lab import chromium
from tests.support.marking import press, review, start_marking

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([sys.executable, "-m", "course", "demo", folder, "--no-open"], check=True)
    with review(Path(folder, "grading")) as server, chromium(1366, 790) as page:
        start_marking(page, server.links[0])
        page.goto(f"{server.links[0]}mark?notebook=01_image_processing&part=choosing_k")
        page.wait_for_selector("#answer")
        press(page, "2", "3", "Tab", ["Say what you saw, and why."], "Enter")
        while "looks bad" not in page.inner_text("#answer") or not page.locator("#answer mfrac").count():
            press(page, "ArrowRight")
        press(page, "1", "3")
        page.wait_for_selector("#said:empty", state="attached")
        page.screenshot(path=Path(__file__).with_name("marking.png"))
