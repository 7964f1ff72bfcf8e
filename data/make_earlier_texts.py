"""Write solutions/earlier_texts.toml: python -m data.make_earlier_texts CHECKOUT...

Give it checkouts of commits 46cd4fe and fdec3e9. Their predictions, and the cells that their releases
reworded, went out with no digest, so only this list tells an untouched one from one that was typed into.
"""

import json
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from grader.answers.course_cells import digest_for_any_release, is_named_after_source
from grader.answers.reading import Cell, Notebook
from grader.authoring.text import EARLIER_TEXTS

HEADER = "# Digests of text cells that went out before version 0.4. Written by data/make_earlier_texts.py.\n"
# Runs in a checkout. A cell's wording depends on its own section and on the few that it refers to.
PRINT_TEXTS = """
import json
from contextlib import suppress
from itertools import combinations
import course, solutions
if hasattr(solutions, "assignments"):
    from grader.notebooks import sections
    chapters = solutions.assignments()
else:
    from grader.authoring import sections
    from grader.notebooks import catalogue
    chapters = catalogue.assignments(course.COURSE)
found = set()
for chapter in chapters:
    available = sections.sections(chapter.source)
    cuts = [chosen for count in (1, 2, 3, 4) for chosen in combinations(available, count)]
    cuts += [available[start:end] for start, end in combinations(range(len(available) + 1), 2)]
    notebooks = [chapter, sections.with_points(sections.cut(chapter, "week", None), {}, 1000)]
    for chosen in cuts:
        with suppress(ValueError):  # those sections earn no points
            notebooks.append(sections.cut(chapter, "week", chosen))
        while notebooks:
            for cell in notebooks.pop().source.cells:
                if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
                    found.add((chapter.name, cell.id, cell.source))
print(json.dumps(sorted(found)))
"""


def main(checkouts: list[str]) -> None:
    digests, release = defaultdict(set), Notebook([], assignment="week")
    for checkout in checkouts:
        printed = subprocess.check_output([sys.executable, "-c", PRINT_TEXTS], cwd=checkout)
        for chapter, cell_id, source in json.loads(printed):
            if not is_named_after_source(cell := Cell("markdown", source, cell_id)):
                digests[chapter].add(digest_for_any_release(cell, release))
    lists = {chapter: textwrap.fill(" ".join(sorted(own)), 110) for chapter, own in sorted(digests.items())}
    text = HEADER + "".join(f'\n{chapter} = """\n{listed}\n"""\n' for chapter, listed in lists.items())
    (Path(__file__).parent.parent / "solutions" / EARLIER_TEXTS).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
