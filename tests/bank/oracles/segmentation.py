import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops


def otsu_of_three_levels(levels, counts):
    pixels = np.repeat(levels, counts).astype(np.uint8)
    within = [sum(len(part) * part.var() for part in np.split(pixels, [cut])) for cut in counts.cumsum()[:2]]
    return {"between": pixels.var() - np.divide(within, len(pixels)), "threshold": threshold_otsu(pixels)}


def row_in_uneven_light(row, left, right):
    t = max(t for t in range(256) if row[left] > t and row[right] > t)
    heights = row - ndimage.uniform_filter(row.astype(float), 3)
    return {"false": np.sum(row > t) - 2, "heights": heights[[left, right]], "beside": heights[left - 1]}


def open_and_close_a_row(runs, gaps, width):
    row = np.array(list("".join("0" * gap + "1" * run for gap, run in zip([20, *gaps], runs, strict=True))))
    mask, footprint = np.pad(row == "1", 20), np.ones(width)
    return {
        "eroded": ndimage.binary_erosion(mask, footprint).sum(),
        "opened": ndimage.binary_opening(mask, footprint).sum(),
        "closed": ndimage.label(ndimage.binary_closing(mask, footprint))[1],
    }


def objects_in_a_mask(mask):
    regions = regionprops(label(mask, connectivity=1))
    largest = max(regions, key=lambda region: region.area)
    return {"four": len(regions), "eight": label(mask, connectivity=2).max(), "centroid": largest.centroid}
