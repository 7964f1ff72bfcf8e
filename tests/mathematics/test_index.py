import re
from urllib.parse import unquote

from course import COURSE
from grader.authoring.glossary import index_markdown
from grader.notebooks import catalogue
from tests.support.notebooks import prose

TEXTS = {
    path.stem: path.read_text(encoding="utf-8") for path in catalogue.chapter_texts(COURSE.solutions_folder)
}


def test_the_index_sorts_terms_across_chapters_and_keeps_symbols_with_their_chapter():
    one = "# One\n## Glossary\n| Term | Finnish | Meaning |\n|-|-|-|\n| [tap](#2.-B) | x | a value |\n\n"
    one += "| Symbol | Meaning |\n|-|-|\n| $h[m]$ | [the PSF $h[m]$](#1.-A) |\n"
    one += "## Later\n| a | b |\n|-|-|\n| no | no |"
    two = "# Two\n## Glossary\n| Term | Meaning |\n|-|-|\n| Bias | a constant |\n"
    rows = [line for line in index_markdown({"01_a": one, "02_b": two}).splitlines() if "ipynb" in line]
    assert rows == [
        "| Bias | a constant | [2](02_b.ipynb#Glossary) |",
        "| tap | a value | [1.2](01_a.ipynb#2.-B) |",
        "| $h[m]$ | the PSF $h[m]$ | [1.1](01_a.ipynb#1.-A) |",
    ]


def test_every_entry_of_ours_leads_to_a_section_and_every_link_between_notebooks_holds():
    assert "#Glossary" not in prose("92_index")
    assert all(term in prose("92_index") for term in ("softmax", "sigmoid", "learning rate", "PSNR", "Lucy"))
    for name in TEXTS:
        for target, anchor in re.findall(r"\]\((?:(\w+)\.ipynb)?#([^)\s]+)\)", prose(name)):
            sources = (cell.source for cell in catalogue.assignment(COURSE, target or name).source.cells)
            headings = re.findall(r"(?m)^#+ (.+)", "\n".join(sources))
            assert unquote(anchor) in [heading.replace(" ", "-") for heading in headings], name


def test_each_chapter_has_study_times_further_reading_and_a_way_to_the_mathematics():
    for name, text in TEXTS.items():
        if 1 <= int(name[:2]) <= 5:
            timed = re.findall(r"(?m)^## \d+\. .*\n\n\*Study time: ", text)
            assert len(timed) == len(re.findall(r"(?m)^## \d+\. ", text)), name
            assert "\n## Further reading" in text and "90_mathematics.ipynb#" in text, name
