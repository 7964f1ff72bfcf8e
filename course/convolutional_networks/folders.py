"""Reads a folder of pictures that has a folder for each class."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from course.convolutional_networks.loading import DataError, existing, numbered
from grader.explore.photos import MAX_BYTES, PhotoError, read_photo

FEWEST_IN_A_CLASS, MOST_FILES, LARGEST_SIZE = 5, 20_000, 128
# Pictures are compared at this size, so that `size` and `colour` do not change which are copies.
THUMBNAIL = 256
SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}
LAYOUT = "It needs a folder for each class, with that class's pictures inside."


@dataclass(frozen=True, eq=False, repr=False)
class LabelledPictures:
    # (pictures, channels, size, size), from 0 to 1.
    images: np.ndarray
    labels: np.ndarray
    # A number that the pictures of one subfolder share. Any other picture has a number of its own.
    groups: np.ndarray
    classes: list[str]
    files: list[str]
    # What was left out, and why.
    notes: list[str]

    def __repr__(self) -> str:
        counts = zip(self.classes, np.bincount(self.labels), strict=True)
        listed = ", ".join(f"{name} {count}" for name, count in counts)
        total = f"{len(self.labels)} pictures in {len(set(self.groups))} groups"
        return "\n".join([f"{total}: {listed}.", *self.notes])


def load_folder(folder: str | Path, size: int = 28, colour: bool = False) -> LabelledPictures:
    """Each picture upright, cut to its central square and scaled to `size` × `size`. No file is changed."""
    if size not in range(1, LARGEST_SIZE + 1):
        raise DataError(f"`size` must be a whole number from 1 to {LARGEST_SIZE}, not {size!r}.")
    root, notes = _classes_folder(existing(folder))
    left_out: dict[str, list[Path]] = defaultdict(list)
    images = _read(root, int(size), colour, left_out)
    for reason, files in left_out.items():
        more = f" and {len(files) - 3} more" if len(files) > 3 else ""
        notes.append(f"Left out {', '.join(file.as_posix() for file in files[:3])}{more}. {reason}")
    kept, too_small = _without_small_classes(root, list(images))
    for name, count in too_small.items():
        notes.append(f"Left out the class {name}. It needs {FEWEST_IN_A_CLASS} pictures, and has {count}.")
    names, labels = numbered([file.parts[0] for file in kept])
    if len(names) < 2:
        raise DataError("\n".join([f"{root} has fewer than two usable classes. {LAYOUT}", *notes]))
    stack = np.array([images[file] for file in kept]) / np.float32(255)
    return LabelledPictures(
        stack, np.array(labels), _groups(kept, labels), names, [f.as_posix() for f in kept], notes
    )


def _without_small_classes(root: Path, files: list[Path]) -> tuple[list[Path], dict[str, int]]:
    """The files of the classes that are large enough, and the size of every other class."""
    names, labels = numbered([file.parts[0] for file in files])
    counts, found = Counter(labels), {name.casefold() for name in names}
    small = {names[label]: count for label, count in counts.items() if count < FEWEST_IN_A_CLASS}
    small |= {inner.name: 0 for inner in _folders(root) if inner.name.strip().casefold() not in found}
    kept = [file for file, label in zip(files, labels, strict=True) if counts[label] >= FEWEST_IN_A_CLASS]
    return kept, small


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.casefold() in ("__macosx", "thumbs.db", "desktop.ini")


def _folders(root: Path) -> list[Path]:
    return sorted(inner for inner in root.iterdir() if inner.is_dir() and not _is_hidden(inner.name))


def _classes_folder(root: Path) -> tuple[Path, list[str]]:
    if not root.is_dir():
        raise DataError(f"{root} is a file, and a folder is needed. If it is a zip, unpack it first.")
    notes = []
    if len(inner := _folders(root)) == 1 and len(_folders(inner[0])) > 1:  # as unpacking a zip leaves it
        root, notes = (
            inner[0],
            [f"The only folder is {inner[0].name}, so the classes are the folders in that."],
        )
    if len(splits := [inner.name for inner in _folders(root) if inner.name.casefold() in SPLITS]) > 1:
        raise DataError(
            f"{root} holds {' and '.join(splits)}, which are parts of a data set and not classes. "
            f"Give one of them, such as {root / splits[0]}."
        )
    return root, notes


def _files(root: Path) -> Iterator[Path]:
    yield from (file for file in root.iterdir() if file.is_file())
    for class_folder in _folders(root):
        for folder, inner, names in os.walk(class_folder):
            inner[:] = [name for name in inner if not _is_hidden(name)]
            yield from (Path(folder, name) for name in names)


def _read(root: Path, size: int, colour: bool, left_out: dict[str, list[Path]]) -> dict[Path, np.ndarray]:
    """The usable pictures by their paths within `root`. The other files go into `left_out`, by reason."""
    paths = sorted(islice((file for file in _files(root) if not _is_hidden(file.name)), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise DataError(f"{root} holds over {MOST_FILES:,} files. Is it the right folder? {LAYOUT}")
    images, copies = {}, defaultdict(list)
    for file in (path.relative_to(root) for path in paths):
        try:
            if len(file.parts) == 1:
                raise PhotoError("Only what is inside a class's folder is read.")
            if (root / file).stat().st_size > MAX_BYTES:
                raise PhotoError(f"The limit for a file is {MAX_BYTES // 10**6} MB.")
            photo = read_photo((root / file).read_bytes(), THUMBNAIL, shortest_side=1)
        except (PhotoError, OSError) as error:
            left_out[getattr(error, "strerror", None) or str(error)].append(file)
            continue
        square = ImageOps.fit(Image.fromarray(photo).convert("RGB" if colour else "L"), (size, size))
        images[file] = np.atleast_3d(np.asarray(square)).transpose(2, 0, 1)
        copies[hash(photo.tobytes())].append(file)
    for files in copies.values():
        is_one_class = len(numbered([file.parts[0] for file in files])[0]) == 1
        for file in files[1:] if is_one_class else files:
            reason = "is there already" if is_one_class else "is in more than one class"
            left_out[f"The same picture {reason}."].append(file)
            del images[file]
    return images


def _groups(files: list[Path], labels: list[int]) -> np.ndarray:
    """A class that lies wholly in one subfolder could never be both trained on and tested, so it is split."""
    keys = [file.parts[1].casefold() if len(file.parts) > 2 else file.as_posix() for file in files]
    in_class = Counter(label for label, _ in set(zip(labels, keys, strict=True)))
    keys = [
        key if in_class[label] > 1 else file.as_posix()
        for key, label, file in zip(keys, labels, files, strict=True)
    ]
    return np.unique(keys, return_inverse=True)[1]
