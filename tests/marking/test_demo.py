"""The demo is what an instructor tries first, so it must show every kind of part."""

from typing import get_args, get_type_hints

import pytest

from course import COURSE
from grader.notebooks import catalogue
from grader.notebooks.assignment import Part
from grader.records.folder import CourseFolder
from tests.support.marking import Client, review


@pytest.mark.slow
def test_each_kind_of_part_in_the_demo_can_be_marked(course, tmp_path):
    course("demo --chapter 1 --no-open")
    folder = CourseFolder(tmp_path / "demo" / "grading")
    examples = {
        part.kind: (assignment.name, name)
        for assignment in folder.assignments(catalogue.assignments(COURSE))
        if folder.notebook_path("source", assignment.name).exists()
        for name, part in assignment.parts.items()
    }
    assert examples.keys() == set(get_args(get_type_hints(Part)["kind"]))
    with review(folder.root) as server:
        marker = Client(server.links[0])
        for notebook, part in examples.values():
            marker.open("synthetic-003", part, notebook=notebook, alone=True)
            assert "failed" not in marker.sheet.text
            marker.send("save", notebook=notebook, alone=True, entry={"typed": "0.25"})
            assert marker.reply["said"].startswith("Saved 0.25 of"), part
