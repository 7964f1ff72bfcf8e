import numpy as np

from tests.support.notebooks import prose, running


def test_the_numbers_in_the_text():
    assert (np.array([200], dtype=np.uint8) + 60, np.round(2.5), np.array(2.7).astype(np.uint8)) == (4, 2, 2)
    with running("00_start_here") as run:
        levels = np.arange(256, dtype=np.uint8)
        back = run.brighten(run.brighten(levels, 100), -100)
        assert f"{levels[back == levels].max()} or darker" in prose("00_start_here")
        white = run.brighten(run.photo, 60) == 255
        assert white[:60].mean() > 0.5 > 0.1 > white[300:].mean(), "the sky turns white first"
