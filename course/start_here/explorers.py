"""The introduction's explorer."""

from course import datasets
from course.explore import Explorer, new_figure, percent, slider
from course.yours import yours


def brightness() -> Explorer:
    photo = datasets.photograph("camera")[::2, ::2]
    figure = new_figure()
    before, after = figure.subplots(1, 2)
    for axes, title in ((before, "Before"), (after, "After")):
        image = axes.imshow(photo, vmin=0, vmax=255, interpolation="nearest")
        axes.set(title=title, xlabel="column", ylabel="row")

    def update(amount: int) -> str:
        result = yours.brighten(photo, amount)
        image.set_data(result)
        white, black = (percent((result == level).mean()) for level in (255, 0))
        return f"{white} of the pixels are white and {black} are black."

    controls = {"amount": slider("amount", -200, 200, 60, step=5)}
    return Explorer(
        figure, update, controls, "A photograph beside a copy with a number added to every pixel."
    )
