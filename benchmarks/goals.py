"""The speed of each interface beside its goal, and then the figures behind each row."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import baselines, commands, explorers, grading, notebooks, scaling, site
from benchmarks.tables import heading, rounded, row

MOST_AGAINST_EMPTY = 1.5


class Goal(NamedTuple):
    work: str
    measured: str
    goal: str
    is_met: bool


def class_goals(comparisons: Sequence[grading.Comparison]) -> Iterator[Goal]:
    for found in comparisons:
        work = f"a class on chapter {int(found.chapter[:2])}, against stock nbgrader"
        yield Goal(work, f"{found.times_stock:.0f} times as fast", "100", found.times_stock >= 100)


def scaling_goals(found: scaling.Scaling) -> Iterator[Goal]:
    times, gigabytes = found.large.seconds / found.small.seconds, found.large.peak_bytes / 1e9
    yield Goal("ten times the class", f"{times:.1f} times as long", "11", times <= 11)
    yield Goal("its peak memory", f"{gigabytes:.2f} GB", "1", gigabytes < 1)
    alike = f"{found.marks_equal:,} of {found.marks_compared:,} marks the same"
    yield Goal("the class on Dask", alike, "all", found.marks_equal == found.marks_compared)


def command_goals(found: commands.Comparison) -> Iterator[Goal]:
    share = found.now[commands.UNCHANGED] / found.before[commands.UNCHANGED]
    yield Goal("`course grade` with nothing changed", f"{share:.2f} of version 0.3", "0.33", share <= 1 / 3)
    times = found.now[commands.LATE] / found.now[commands.CHECK]
    yield Goal("one late notebook", f"{times:.1f} times `course check`", "2", times <= 2)


def explorer_goal(timings: Sequence[explorers.Timing]) -> Goal:
    worst = max(timing.ratio for timing in timings)
    measured = f"{worst:.1f} times an empty explorer's"
    return Goal(
        "the slowest move in an explorer", measured, f"{MOST_AGAINST_EMPTY}", worst <= MOST_AGAINST_EMPTY
    )


def run_all_goal(comparisons: Sequence[notebooks.Comparison]) -> Goal:
    (ratio,) = [found.ratio for found in comparisons if found.chapter.startswith("03")]
    return Goal("Run All of chapter 3", f"{ratio:.2f} of version 0.1", "0.67", ratio <= 2 / 3)


def rebuild_goal(rebuilds: dict[str, site.Rebuild]) -> Goal:
    edited = rebuilds["a code cell"]
    measured = f"runs {len(edited.chapters)} chapter, records {len(edited.recordings)} explorers"
    is_met = len(edited.chapters) == 1 and not edited.recordings
    return Goal("the site and slides after an edit to a cell", measured, "1 and 0", is_met)


def print_goals(goals: Iterable[Goal]) -> None:
    print("| Work | Measured | Goal | Met |\n|---|---|--:|---|")
    for goal in goals:
        print(f"| {goal.work} | {goal.measured} | {goal.goal} | {'yes' if goal.is_met else '**no**'} |")


def print_explorers(timings: Sequence[explorers.Timing]) -> None:
    by_chapter = defaultdict(list)
    for timing in timings:
        by_chapter[int(timing.chapter)].append(timing)
    titles = f"Inputs | Empty, ms | Median ratio | Over {MOST_AGAINST_EMPTY} | Slowest | On the screen"
    print(f"\n| Chapter | {titles} |")
    print("|---|--:|--:|--:|--:|---|--:|")
    for chapter, own in by_chapter.items():
        empty = median(timing.empty_milliseconds for timing in own)
        ratios, worst = [timing.ratio for timing in own], max(own, key=lambda timing: timing.ratio)
        figures = (
            f"{empty:.0f} | {median(ratios):.2f} | {sum(ratio > MOST_AGAINST_EMPTY for ratio in ratios)}"
        )
        slowest = f"`{worst.explorer}`, {worst.input}: {worst.ratio:.2f}"
        on_screen = max(timing.ratio_on_screen for timing in own)
        print(f"| {chapter} | {len(own)} | {figures} | {slowest} | {on_screen:.2f} |")


def print_notebooks(comparisons: Sequence[notebooks.Comparison]) -> None:
    heading("Run All", "Version 0.1, s", "Now, s", "Saved, MB")
    for found in comparisons:
        before = rounded(found.before.seconds) if found.before else ""
        print(
            f"| {found.chapter} | {before} | {rounded(found.now.seconds)} | {rounded(found.now.megabytes)} |"
        )


def print_rebuilds(rebuilds: dict[str, site.Rebuild]) -> None:
    heading("`course build --html` after editing", "Time, s", "Chapters run", "Explorers recorded")
    for edit, found in rebuilds.items():
        row(edit, found.seconds, len(found.chapters), len(found.recordings))


def main() -> None:
    classes = [grading.compare(chapter) for chapter in grading.graded_chapters()]
    tenfold, everyday, moves = scaling.measure(), commands.measure(), explorers.measure()
    with tempfile.TemporaryDirectory() as scratch:
        run_all = notebooks.measure(baselines.unpack("0.1", Path(scratch)))
    rebuilds = site.rebuilds()
    goals = [*class_goals(classes), *scaling_goals(tenfold), *command_goals(everyday)]
    print_goals([*goals, explorer_goal(moves), run_all_goal(run_all), rebuild_goal(rebuilds)])
    grading.print_table(classes)
    scaling.print_table(tenfold)
    commands.print_table(everyday)
    print_explorers(moves)
    print_notebooks(run_all)
    print_rebuilds(rebuilds)


if __name__ == "__main__":
    main()
