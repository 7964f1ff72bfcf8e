"""The problem of counting and measuring cells."""

from typing import Any

import numpy as np

from course.image_analysis import figures, own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

TILE, ORDINARY_TILES, GIANT_TILES = 84, 36, 12
RADII, GIANT_RADIUS = (9.5, 11.5), 14.0
# In pixels: between cells that do not touch, and how far the reported centre may lie from the true one.
CLEARANCE, NEAR = 6, 3
AREA_TOLERANCE = 0.1


def _group(rng: np.random.Generator, kind: str) -> np.ndarray:
    """The row, column and radius of one cell, or of two that touch."""
    centre, (radius, other) = rng.uniform(0, TILE, 2), rng.uniform(*RADII, 2)
    if kind != "pair":
        return np.array([[*centre, GIANT_RADIUS if kind == "giant" else radius]])
    angle = rng.uniform(0, 2 * np.pi)
    beside = centre + (radius + other) * np.array([np.cos(angle), np.sin(angle)])
    return np.array([[*centre, radius], [*beside, other]])


def _tile(rng: np.random.Generator, kinds: list[str]) -> np.ndarray:
    """The cells of as many of the groups as find room, in their order."""
    cells = np.empty((0, 3))
    for kind in kinds:
        for _ in range(200):
            new = _group(rng, kind)
            is_inside = (abs(new[:, :2] - (TILE - 1) / 2) + new[:, 2:] < (TILE - CLEARANCE) / 2).all()
            gaps = np.linalg.norm(new[:, None, :2] - cells[:, :2], axis=2) - new[:, 2:] - cells[:, 2]
            if is_inside and (gaps > CLEARANCE).all():
                cells = np.vstack([cells, new])
                break
    return cells


def _painted(cells: np.ndarray) -> np.ndarray:
    rows, columns = np.indices((TILE, TILE))
    depth = np.max([radius - np.hypot(rows - m, columns - n) for m, n, radius in cells], axis=0)
    return np.round(255 * (depth + 0.5).clip(0, 1)).astype(np.uint8)


def tiles_of_cells(rng: np.random.Generator) -> tuple[Any, Any]:
    """Two in five ordinary tiles hold a pair, so every slide of 14 is all but sure to have some."""
    ordinary = [
        _tile(rng, ["pair" if number % 5 < 2 else "single"] + ["single"] * rng.integers(4))
        for number in rng.permutation(ORDINARY_TILES)
    ]
    with_a_giant = [_tile(rng, ["giant"] + ["single"] * rng.integers(3)) for _ in range(GIANT_TILES)]
    key = [ordinary, with_a_giant]
    return [np.array([_painted(cells) for cells in tiles]) for tiles in key], key


def _area_slip(given: float, in_pixels: float, pixel_size: float) -> str:
    if abs(given / in_pixels - 1) < AREA_TOLERANCE:
        return "`mean_area` looks like a number of pixels. Convert it to µm²."
    if abs(given / (in_pixels * pixel_size) - 1) < AREA_TOLERANCE:
        return "`mean_area` looks scaled by a pixel's width. A pixel's area is the square of that."
    if given < in_pixels * pixel_size**2:
        return "`mean_area` is too small. Measure the whole cells, not what erosion leaves of them."
    return "`mean_area` is not right. Divide the area of the cleaned mask by the number of cells."


def _cells_on(slide: Variant, key: Any) -> np.ndarray:
    """The row, column and radius of each cell on the slide."""
    ordinary, with_a_giant = key
    tiles = [ordinary[pick] for pick in slide._picks]
    tiles.insert(slide._place, with_a_giant[slide._giant])
    corners = TILE * np.array([(*divmod(place, own_data.TILES_ACROSS), 0) for place in range(len(tiles))])
    return np.concatenate([tile + corner for tile, corner in zip(tiles, corners, strict=True)])


def _centre_slip(given: np.ndarray, cells: np.ndarray) -> str | None:
    """What else on this slide the place is the centre of, if anything."""
    centres, radii = cells[:, :2], cells[:, 2]
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) - radii[:, None] - radii
    pairs = centres[np.argwhere(np.triu(gaps < CLEARANCE / 2, 1))].mean(axis=1)
    for places, slip in [
        (centres[[radii.argmax()], ::-1], "is (column, row). Put the row first."),
        (pairs, "is the middle of two cells that touch. Part them before you compare sizes."),
        (centres, "is a cell's centre, but another cell is larger. Have you taken that one for a pair?"),
        (np.vstack([pairs, centres])[:, ::-1], "is not the largest cell's centre. Is the row first?"),
    ]:
        if (np.linalg.norm(places - given, axis=1) <= NEAR).any():
            return f"`largest` {slip}"
    return None


def judge(slide: Variant, key: Any, cells: float, mean_area: float, largest: np.ndarray) -> Finding:
    truth = _cells_on(slide, key)
    radii = truth[:, 2]
    in_pixels = np.pi * np.mean(radii**2)
    has_count = cells == len(truth)
    has_area = abs(mean_area / (in_pixels * slide.pixel_size**2) - 1) < AREA_TOLERANCE
    has_centre = np.linalg.norm(largest - truth[radii.argmax(), :2]) <= NEAR
    other_centre = _centre_slip(largest, truth)

    slips = []
    if cells < len(truth):
        slips.append("`cells` is too low. Do touching cells share a label, or has erosion wiped some out?")
    elif cells > len(truth):
        slips.append("`cells` is too high. Do dust or crumbs count as cells, or one large cell as two?")
    if not has_area:
        slips.append(_area_slip(mean_area, in_pixels, slide.pixel_size))
    if not has_centre:
        slips.append(other_centre or "`largest` is not the centre of any cell on this slide.")
    # One slide in six shares its count or its mean area with a given other, but hardly any a cell's place.
    if has_count != has_area and not (has_centre or other_centre):
        return Finding(
            0, " ".join([*slips, "With nothing to bear it out, the one right value could be luck."])
        )
    share = 0.5 * has_count + 0.25 * has_area + 0.25 * has_centre
    return Finding(float(share), " ".join(slips) or "The count, the area and the largest cell are all right.")


@problem(
    points=4,
    holder="slide",
    answer={
        "cells": Field("how many there are", "whole"),
        "mean_area": Field("of one cell, in µm², within 10%"),
        "largest": Field("(row, column) of the largest cell's centre, within 3 pixels", count=2),
    },
    stock=tiles_of_cells,
    draw=own_data.micrograph,
    present=own_data.show_micrograph,
    judge=judge,
    hints=[
        "Treat it as the coins, and look at the mask after every step. A 3 × 3 median calms the grain first.",
        "The cells are about 60 levels above their surroundings. Try a window of 81 and an offset of 20, "
        "and open with `disc(3)` to remove the dust.",
        "Erode the clean mask with `disc(7)`, which parts the pairs. Open with `disc(1)` against crumbs, "
        "and label the cores. The largest core belongs to the largest cell. For the mean area, divide the "
        "pixels of the mask *before* that erosion by the count.",
    ],
)
def count_the_cells(slide: Variant) -> Worked:
    from scipy import ndimage
    from skimage.morphology import disk

    calm = ndimage.median_filter(slide.image, 3, mode="nearest").astype(float)
    mask = ndimage.binary_opening(calm - ndimage.uniform_filter(calm, 81) > 20, disk(3))
    cores, cells = ndimage.label(ndimage.binary_opening(ndimage.binary_erosion(mask, disk(7)), disk(1)))
    numbers = np.arange(1, cells + 1)
    centroids = np.array(ndimage.center_of_mass(cores > 0, cores, numbers))
    largest = centroids[np.bincount(cores.ravel())[1:].argmax()].round(1).tolist()
    mean_area = round(mask.sum() / cells * slide.pixel_size**2, 1)
    steps = f"""
The light is uneven, so compare each pixel with its surroundings. Opening removes the dust, and erosion parts the pairs.
A second, small opening removes any crumb that is left of a neck.

```python
calm = yours.median_filter(slide.image, 3).astype(float)
mask = opening(calm - ndimage.uniform_filter(calm, 81) > 20, disc(3))
cores = yours.label_objects(opening(yours.erode(mask, disc(7)), disc(1)))
areas, centroids = yours.measure_objects(cores)
```

The mask has {ndimage.label(mask)[1]} objects, but there are **{cells}** cores. The cores are too small to measure, so go back to the
mask: its {mask.sum():,} pixels make {mask.sum() / cells:.0f} for each cell. A pixel covers {slide.pixel_size}² µm², which gives **{mean_area}** µm².
The largest core, `centroids[areas.argmax()]`, lies at **{tuple(largest)}**.
"""

    def picture() -> None:
        left, right = figures.panels(2, height=2.9)
        figures.picture(
            left, figures.in_colours(ndimage.label(mask)[0]), "The clean mask: a pair is one object"
        )
        figures.picture(right, figures.in_colours(cores), f"{cells} cores, the largest ringed")
        right.plot(largest[1], largest[0], "wo", fillstyle="none", markersize=18)
        show("The cells as coloured objects, and their eroded cores, with a ring round the largest.")

    return Worked({"cells": cells, "mean_area": mean_area, "largest": largest}, steps, picture)
