"""Works an explorer's controls, and reads what it shows."""

import io
import re
from contextlib import contextmanager

import numpy as np
from PIL import Image

from course.explore import PhotoPicker


@contextmanager
def borrowed(run, test_name):
    """The explorer that the test's name begins with, put back afterwards."""
    found = next(explorer for name, explorer in run.explorers.items() if test_name.startswith(f"test_{name}"))
    knobs = [_knob(control) for control in found.controls.values()]
    values = [knob.value for knob in knobs]
    yield found
    for knob, value in zip(knobs, values, strict=True):
        knob.value = value


def _knob(control):
    return control.menu if isinstance(control, PhotoPicker) else control


def move(explorer, **values):
    """Returns the numbers in the read-out."""
    for name, value in values.items():
        _knob(explorer.controls[name]).value = value
    assert not explorer.screen.failed, explorer.screen.readout
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e-\d+)?", explorer.screen.readout)]


def shown(explorer, panel):
    return np.asarray(explorer.figure.axes[panel].images[0].get_array())


def upload(explorer, pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    explorer.controls["photo"].use_file("mine.png", file.getvalue())
