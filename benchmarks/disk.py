"""What a term takes on disk, against what was handed in.

Run: python -m benchmarks.disk. A few notebooks a week are scored, and the others reuse their scoresheets.
"""

import copy
import tempfile
from collections import Counter
from contextlib import chdir
from itertools import count
from pathlib import Path
from unittest.mock import patch

import typer

from benchmarks.record import cpu_seconds
from course import COURSE
from grader.files import MEGABYTE
from grader.grading import jobs
from grader.notebooks import catalogue
from grader.records import backups
from grader.scoring.results import Scoresheet
from grader.teaching.release import compose
from grader.teaching.synthetic import write_class

REALLY_SCORED = 3
STUDENTS, WEEKS, DAYS_A_WEEK = 300, 12, 5
# These hold each week once, whatever the size of the class.
FOR_EACH_WEEK = ("sealed", "source", "release", "handouts")

_really_score, _calls = jobs.do, count()
_real: list[Scoresheet] = []


def score(job: jobs.Job) -> Scoresheet:
    if len(_real) < REALLY_SCORED:
        _real.append(_really_score(job))
    return copy.deepcopy(_real[next(_calls) % len(_real)])


def on_disk(root: Path) -> Counter[str]:
    """By what lies at the top of the folder, in whole blocks. A file with two names counts once."""
    files = {path.stat().st_ino: path for path in sorted(root.rglob("*"), reverse=True) if path.is_file()}
    sizes: Counter[str] = Counter()
    for path in files.values():
        sizes[path.relative_to(root).parts[0]] += path.stat().st_blocks * 512
    return sizes


def grade_week(name: str, size: int, chapter: str, sections: str, notebook_bytes: int) -> int:
    """Returns how many bytes were handed in."""
    cpu_seconds(f"release {chapter} --sections {sections} --name {name}")
    week = compose(catalogue.assignments(COURSE), chapter, sections, name, [])

    def handed_in(students: int, figure_bytes: int) -> int:
        write_class(week, Path(name), students, figure_bytes=figure_bytes)
        return sum(path.stat().st_size for path in Path(name).rglob("*.ipynb"))

    bare = handed_in(1, 0)
    growth = (handed_in(1, 10_000) - bare) / 10_000
    total = handed_in(size, int((notebook_bytes - bare) / growth))
    cpu_seconds(f"grade {name} --jobs 1")
    return total


def main(
    size: int = 30, weeks: int = 3, chapter: str = "1", sections: str = "6-7", megabytes: float = 4
) -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), patch.object(jobs, "do", score):
        root, handed_in = Path("grading"), 0
        for week in range(weeks):
            handed_in += grade_week(f"week{week + 1}", size, chapter, sections, int(megabytes * MEGABYTE))
        sizes, backup = on_disk(root), backups.listed(root)[-1].stat().st_size
    scale = STUDENTS * WEEKS / (size * weeks)
    term = {name: own * (WEEKS / weeks if name in FOR_EACH_WEEK else scale) for name, own in sizes.items()}
    # The latest are of the whole term, and those of each day are of half of it on average.
    term["backups"] = backup * scale * (backups.LATEST_KEPT + WEEKS * DAYS_A_WEEK / 2)
    print(f"| MB | {size} students, {weeks} weeks | {STUDENTS} students, {WEEKS} weeks |\n|---|--:|--:|")
    print(f"| handed in | {handed_in / MEGABYTE:.1f} | {handed_in * scale / MEGABYTE:,.0f} |")
    for name, own in sizes.most_common():
        print(f"| `{name}` | {own / MEGABYTE:.2f} | {term[name] / MEGABYTE:,.0f} |")
    ratios = sizes.total() / handed_in, sum(term.values()) / (handed_in * scale)
    print(f"| times what was handed in | {ratios[0]:.2f} | {ratios[1]:.2f} |")


if __name__ == "__main__":
    typer.run(main)
