"""Render canoe.png and canoe_mask.png: python -m data.make_canoe

The canoe is a 3-D model seen through a pinhole camera, the shore is painted leaf by leaf, and the water
mirrors both through a field of ripples. Lengths are in metres (x right, y away, z up), and light is linear
until the camera encodes it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from data.drawing import FOLDER, shrink, texture, to_bytes

SEED = 5
SCALE = 3  # rendered at three times the final size
HEIGHT, WIDTH = 300 * SCALE, 400 * SCALE
FOCAL, HORIZON, EYE = 520 * SCALE, 82 * SCALE, 1.9
SHORE = 100 * SCALE  # the row where land meets water
SUN = np.array([-0.42, -0.62, 0.66])
HALF_LENGTH, HALF_BEAM, YAW, POSITION = 2.25, 0.46, np.radians(27), np.array([0.12, 7.2, 0])
RED, INSIDE, WOOD = (0.70, 0.022, 0.018), (0.68, 0.036, 0.026), (0.6, 0.17, 0.06)


def sky(rng: np.random.Generator) -> NDArray:
    height = np.linspace(1, 0, SHORE)[:, None, None]
    blue = (1 - height) * np.array([0.66, 0.74, 0.82]) + height * np.array([0.28, 0.46, 0.76])
    shape = (SHORE, WIDTH)
    cloud = sum(texture(rng, shape, (size, 3 * size)) * (size / 24) ** 0.9 for size in (24, 10, 4, 2))
    picture = blue + np.clip(0.5 * cloud + 0.1, 0, 1)[..., None] * (0.88 - blue)
    ridge = 150 + 14 * texture(rng, (1, WIDTH), 70) + 1.2 * texture(rng, (1, WIDTH), 1.5)
    hill = np.arange(SHORE)[:, None] > ridge
    picture[hill] = (1 + 0.05 * texture(rng, shape, 2.5)[hill, None]) * [0.15, 0.22, 0.27]
    return picture


def spruce(rng: np.random.Generator, height: float) -> Iterator[tuple[float, float, float]]:
    """Tufts of needles on drooping branches, as (right, up, brightness) from the foot of the tree."""
    for level in np.sort(rng.uniform(0.05, 1, int(0.9 * height))):
        side = rng.uniform(-1, 1)
        reach = (1.02 - level) * height * 0.24
        glow = rng.uniform(0.6, 1.3) * (1 - 0.55 * side) * (0.45 + 0.7 * level)
        for out in rng.random(int(3 + reach / 2)):
            droop = 0.45 * out * reach + rng.normal(0, 1)
            yield side * out * reach + rng.normal(0, 0.7), level * height - droop, glow * (0.15 + out**2)


def birch(rng: np.random.Generator, height: float) -> Iterator[tuple[float, float, float]]:
    """Clumps of leaves, each lit from the upper left, in the same form."""
    for level in rng.uniform(0.1, 0.95, int(8 + 0.3 * height)):
        side = rng.uniform(-1, 1)
        centre = side * (12 + 0.22 * height) * np.sin(np.pi * level) ** 0.7
        glow = rng.uniform(0.6, 1.2) * (1 - 0.45 * side) * (0.4 + 0.8 * level)
        for right, up, luck in rng.normal(0, 1, (55, 3)):
            lit = np.clip(0.7 + 0.35 * up - 0.2 * right + 0.25 * luck, 0.08, 2)
            yield centre + 5.5 * right, level * height + 4 * up, glow * lit


def shore(rng: np.random.Generator) -> NDArray:
    """Everything above the waterline: sky, a hill, three ranks of trees, bushes and stones."""
    page = Image.fromarray(to_bytes(np.sqrt(sky(rng))))
    pen = ImageDraw.Draw(page)

    def paint(colour: ArrayLike) -> tuple[int, ...]:
        return tuple(to_bytes(np.sqrt(colour)).tolist())

    pen.rectangle((0, SHORE - 60, WIDTH, SHORE), fill=paint([0.012, 0.02, 0.016]))
    for count, tallest, haze in ((70, 215, 0.07), (44, 245, 0.03), (20, 190, 0.012), (46, 48, 0.008)):
        air = haze * np.array([0.5, 0.7, 0.85])
        for x in rng.permutation((np.arange(count) + rng.uniform(-0.6, 0.6, count)) / (count - 1) * WIDTH):
            # The wood falls away to the right, where the hill shows.
            height = tallest * rng.uniform(0.62, 1.1) * np.interp(x / WIDTH, [0.3, 0.72, 1], [1.1, 0.5, 0.8])
            conifer = tallest > 100 and rng.random() < 0.62
            green = np.array([0.04, 0.075, 0.028] if conifer else [0.105, 0.17, 0.035])
            green *= rng.uniform(0.7, 1.25) * rng.uniform(0.88, 1.12, 3)
            foot = SHORE - 5
            pen.line(
                (x, foot, x, foot - 0.7 * height), fill=paint(air + (0.012 if conifer else 0.2)), width=2
            )
            for right, up, glow in spruce(rng, height) if conifer else birch(rng, 0.85 * height):
                pen.circle((x + right, foot - up), 1.4, fill=paint(air + glow * green))
    for x, size, tone in rng.uniform((0, 1, 0.04), (WIDTH, 5.5, 0.24), (330, 3)):
        stone = tone * np.array([1, 0.95, 0.8])
        pen.ellipse((x - 2 * size, SHORE - 1.6 * size, x + 2 * size, SHORE + 2), fill=paint(0.3 * stone))
        pen.ellipse((x - 1.8 * size, SHORE - 1.6 * size, x + size, SHORE - 0.6 * size), fill=paint(stone))
    return ndimage.gaussian_filter((np.asarray(page) / 255) ** 2, (0.9, 0.9, 0))


def hull(along: NDArray, around: NDArray) -> NDArray:
    """Points of the hull: `along` runs from stern to bow and `around` from rim to rim, both -1 to 1."""
    along, around = np.broadcast_arrays(along, around)
    angle = around * np.pi / 2
    rise = 1 - np.cos(angle).clip(0) ** 0.9
    sheer = 0.32 + 0.1 * along**2 + 0.16 * along**6
    x = HALF_LENGTH * along * (1 - along**4 * 0.2 * (rise - 0.72) ** 2)
    y = HALF_BEAM * (1 - np.abs(along) ** 2.2) * np.sin(angle) * (1 + 0.1 * np.sin(np.pi * rise))
    return np.stack([x, y, -0.09 + (sheer + 0.09) * rise], axis=-1)


def rod(path: NDArray, radius: float) -> NDArray:
    """A round rod along a nearly level path."""
    side = np.cross(np.gradient(path, axis=0), [0, 0, 1])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, 70)[:, None]
    return path[:, None] + radius * (np.cos(angle) * side[:, None] + np.sin(angle) * [0, 0, 1])


def parts() -> Iterator[tuple[str, NDArray]]:
    """The canoe's surfaces as grids of points, dense enough to leave no pixel out."""
    along = np.linspace(-0.9995, 0.9995, 1900)
    yield "hull", hull(along[:, None], np.linspace(-1, 1, 900))
    rim = np.array([-1.0, 1.0])
    for path in hull(along, rim[:, None]):
        yield "wood", rod(path, 0.017)
    for place in (-0.3, 0.04, 0.62):
        near, far = hull(np.array(place), rim) - [0, 0, 0.02]
        yield "wood", rod(np.linspace(near, far, 400), 0.022)
    # Two decks on the rim and two seats below it.
    for start, stop, level in ((-0.999, -0.85, 1), (0.85, 0.999, 1), (-0.68, -0.57, 0.9), (0.36, 0.47, 0.9)):
        near, far = hull(np.linspace(start, stop, 200), level * rim[:, None])
        yield "wood", np.linspace(near, far, 300)


def shade(rng: np.random.Generator, material: str, grid: NDArray) -> tuple[NDArray, NDArray]:
    """Place one surface in the world and light it. Returns its points and their colours."""
    turn = np.array([[np.cos(YAW), np.sin(YAW), 0], [-np.sin(YAW), np.cos(YAW), 0], [0, 0, 1]])
    points = grid @ turn + POSITION
    normal = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True) + 1e-30
    view = [0, 0, EYE] - points
    view /= np.linalg.norm(view, axis=-1, keepdims=True)
    facing = np.sum(normal * view, axis=-1)
    normal *= np.sign(facing)[..., None]
    shape = facing.shape
    light = 0.36 + 0.12 * normal[..., 2] + 0.72 * np.clip(normal @ SUN, 0, 1)
    if material == "wood":
        colour = np.multiply.outer(0.85 * light * (1 + 0.13 * texture(rng, shape, (14, 4))), WOOD)
    else:
        inside = facing > 0
        x, z = grid[..., 0], grid[..., 2]
        depth = grid[:, :1, 2] - z
        ribs = 1 + 0.16 * np.tanh(3 * np.sin(x * 42))
        # The rail shades the strip below it, and the hull is dark where it is wet.
        light *= 1 - 0.55 * np.exp(-((depth / 0.045) ** 4))
        light *= np.where(inside, ribs * (0.8 - 1.1 * depth).clip(0.3), 1 - 0.5 * np.exp(-((z / 0.035) ** 2)))
        dapple = np.exp(-((texture(rng, shape, (16, 7)) / 0.4) ** 2)) * np.exp(-z.clip(0) / 0.16)
        light *= 1 + 0.05 * texture(rng, shape, (60, 25)) + 0.45 * dapple * ~inside
        colour = light[..., None] * np.where(inside[..., None], INSIDE, RED)
        colour += 0.035 * np.clip(texture(rng, shape, (35, 1.2)) - 2, 0, 1)[..., None]  # scratches
    halfway = (view + SUN) / np.linalg.norm(view + SUN, axis=-1, keepdims=True)
    gloss = 0.07 * np.clip(np.sum(normal * halfway, axis=-1), 0, 1) ** 40 + 0.06 * (1 - np.abs(facing)) ** 4
    colour += gloss[..., None]
    afloat = points[..., 2] > 0
    return points[afloat], colour[afloat]


def project(points: NDArray, colours: NDArray) -> NDArray:
    """The nearest point's colour at each pixel, and a fourth channel that is 1 where there is one."""
    x, y, z = points.T
    rows = np.round(HORIZON + FOCAL * (EYE - z) / y).astype(int)
    pixel = rows * WIDTH + np.round(WIDTH / 2 + FOCAL * x / y).astype(int)
    nearest = np.full(HEIGHT * WIDTH, np.inf)
    np.minimum.at(nearest, pixel, y)
    seen = y == nearest[pixel]
    layer = np.zeros((HEIGHT * WIDTH, 4))
    layer[pixel[seen], :3] = colours[seen]
    layer[pixel[seen], 3] = 1
    return layer.reshape(HEIGHT, WIDTH, 4)


def sample(picture: NDArray, rows: NDArray, columns: NDArray) -> NDArray:
    channels = np.moveaxis(picture, -1, 0)
    return np.dstack([ndimage.map_coordinates(c, [rows, columns], order=1, mode="nearest") for c in channels])


def water(rng: np.random.Generator, land: NDArray, mirrored: NDArray) -> NDArray:
    """Everything below the waterline. Each ripple's slope decides what it reflects, and how strongly."""
    rows, columns = np.mgrid[SHORE:HEIGHT, :WIDTH].astype(float)
    grazing = (rows - HORIZON) / FOCAL
    y = EYE / grazing
    x = (columns - WIDTH / 2) * y / FOCAL
    slope_x, slope_y = np.zeros((2, *x.shape))
    for _ in range(70):
        wavenumber = 2 * np.pi / np.exp(rng.uniform(np.log(0.1), np.log(1.8)))
        heading = rng.normal(0.15, 0.65)
        wave = np.cos(wavenumber * (x * np.sin(heading) + y * np.cos(heading)) + rng.uniform(0, 2 * np.pi))
        # Ripples finer than a pixel would alias, so they fade with distance.
        wave *= 0.0044 * np.exp(-((wavenumber * np.cos(heading) * y / grazing / FOCAL / 2.5) ** 2))
        slope_x += wave * np.sin(heading)
        slope_y += wave * np.cos(heading)
    slope_y += 0.006 * texture(rng, x.shape, (0.8, 7))
    breeze = np.clip(0.85 + 0.25 * texture(rng, x.shape, (9, 160)), 0.3, 2)
    slope_y *= breeze * np.interp(rows, [SHORE, SHORE + 220, HEIGHT], [0.45, 1.1, 2.1])

    source = 2 * SHORE - rows - 2 * FOCAL * slope_y
    seen = sample(ndimage.gaussian_filter(land, (5, 1.5, 0)), source, columns + 260 * slope_x)
    overhead = np.clip(0.3 - source / 260, 0, 1)[..., None]
    seen += overhead * ([0.3, 0.47, 0.74] - seen)
    seen *= 1 + 0.3 * np.tanh(-16 * slope_y)[..., None] * overhead  # the sky is brightest low down
    boat = sample(mirrored, rows + 260 * slope_y, columns + 240 * slope_x)
    seen = seen * (1 - 0.93 * boat[..., 3:]) + 0.62 * boat[..., :3]
    fresnel = (0.04 + 0.85 * (1 - np.clip(grazing + slope_y, 0, 1)) ** 4.5)[..., None]
    return fresnel * seen + (1 - fresnel) * [0.011, 0.027, 0.026] * (1 - 0.3 * boat[..., 3:])


def generate() -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    shore_rng, boat_rng, water_rng, sensor_rng = np.random.default_rng(SEED).spawn(4)
    surfaces = [shade(boat_rng, material, grid) for material, grid in parts()]
    points, colours = (np.concatenate(column) for column in zip(*surfaces, strict=True))
    boat = project(points, colours)
    land = shore(shore_rng)
    scene = np.vstack([land, water(water_rng, land, project(points * [1, 1, -1], colours))])
    scene = scene * (1 - boat[..., 3:]) + boat[..., :3]

    picture = shrink(ndimage.gaussian_filter(scene ** (1 / 2.2), (0.7, 0.7, 0)), SCALE)
    # Cameras smooth colour noise more than brightness noise.
    picture += sensor_rng.normal(0, 0.013, (*picture.shape[:2], 1))
    picture += sensor_rng.normal(0, 0.005, picture.shape)
    return to_bytes(picture), shrink(boat[..., 3], SCALE) > 0.5


if __name__ == "__main__":
    rgb, mask = generate()
    Image.fromarray(rgb).save(FOLDER / "canoe.png", optimize=True)
    Image.fromarray(mask).save(FOLDER / "canoe_mask.png", optimize=True)
