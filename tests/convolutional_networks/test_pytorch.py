"""The PyTorch listing, as the notebook prints it. PyTorch is no dependency: .ci/run installs it."""

import re

import numpy as np
import pytest

from course import COURSE
from course.convolutional_networks import network, samples
from grader.notebooks import catalogue
from tests.support.notebooks import empty_notebook

CHAPTER = catalogue.assignment(COURSE, "05_convolutional_networks")


@pytest.mark.slow
@pytest.mark.parametrize("written", [True, False], ids=["references", "stand-ins"])
def test_the_listing_trains_and_has_our_gradients(written):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    text = "\n".join(cell.source for cell in CHAPTER.source.cells if cell.cell_type == "markdown")
    theirs = {"samples": samples}
    exec(re.search(r"```python\n(import torch.*?)```", text, re.DOTALL)[1], theirs)
    assert theirs["accuracy"] == pytest.approx(0.95, abs=0.02)

    # Real digits, whose blank paper is full of ties. Doubles, so that rounding picks no other winner.
    model, (x, y) = theirs["model"].double(), samples.held_out_digits()
    x, y = x[:8].astype(float), y[:8]
    pictures = torch.tensor(x, requires_grad=True)
    model.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(pictures), torch.from_numpy(y))
    loss.backward()

    tensors = dict(zip("wbVc", model.parameters(), strict=True))
    net = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    with empty_notebook() as run:
        run.cell("import numpy as np")
        for exercise in CHAPTER.exercises.values() if written else ():
            run.cell(exercise.source())
        assert network.yours.written("conv_backward") == written
        scores, backward = network.convolutional(net | {"V": net["V"].T}, x)
        our_loss, d_scores = network.yours.cross_entropy(scores, y)
        ours = backward(d_scores)
    assert our_loss == pytest.approx(loss.item())
    for name, tensor in (tensors | {"x": pictures}).items():
        np.testing.assert_allclose(ours[name].T if name == "V" else ours[name], tensor.grad, atol=1e-10)
