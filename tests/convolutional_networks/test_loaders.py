"""Folders and tables as people really have them."""

import shutil

import numpy as np
import pytest
from PIL import Image

from course.convolutional_networks import folders
from course.convolutional_networks.folders import load_folder
from course.convolutional_networks.loading import DataError
from course.convolutional_networks.tables import load_table


def fill(folder, count=5):
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(list(f"{folder.parent.name}/{folder.name}".encode()))
    for number in range(count):
        Image.fromarray(rng.integers(0, 256, (12, 12, 3), dtype=np.uint8)).save(folder / f"{number}.png")


@pytest.fixture
def root(tmp_path):
    for name in ("cats", "Dogs"):
        fill(tmp_path / "pets" / name)
    return tmp_path / "pets"


def test_a_clean_folder_has_no_notes(root):
    pictures = load_folder(str(root), size=8, colour=True)
    assert repr(pictures) == "10 pictures in 10 groups: cats 5, Dogs 5."
    assert pictures.images.shape == (10, 3, 8, 8) and pictures.images.dtype == np.float32
    assert [pictures.classes[label] for label in pictures.labels] == [f[:4] for f in pictures.files]


def test_every_size_format_and_turn_gives_the_same_upright_picture(root):
    def bright_top(width, height):
        return Image.fromarray(np.repeat(np.uint8([[255], [0]]), height // 2, axis=0).repeat(width, axis=1))

    folder, on_its_side = root / "ümlaut $x", Image.Exif()
    folder.mkdir()
    on_its_side[0x0112] = 6
    bright_top(600, 900).rotate(90, expand=True).save(folder / "phone.JPG", exif=on_its_side)
    bright_top(3000, 100).save(folder / "panorama.webp")
    bright_top(8, 8).convert("P").save(folder / "icon.gif")
    bright_top(50, 40).convert("CMYK").save(folder / "print.tif")
    bright_top(44, 40).convert("LA").save(folder / "no suffix", "png")
    Image.fromarray(np.asarray(bright_top(40, 40)).astype(np.uint16) * 257).save(folder / "deep.png")
    pictures = load_folder(root, size=8)
    images = pictures.images[pictures.labels == 2]
    assert len(images) == 6 and pictures.notes == []
    assert images[:, :, :3].min() > 0.9 and images[:, :, 5:].max() < 0.1


def test_what_is_left_out_is_named_and_system_files_are_not(root):
    clean = load_folder(root)
    for name in ("cats/notes.txt", "cats/IMG_1.HEIC", "loose.png", "cats/.DS_Store", "Dogs/Thumbs.db"):
        (root / name).write_text("no picture")
    (root / "cats/cut.png").write_bytes((root / "cats/0.png").read_bytes()[:90])
    shutil.copy(root / "cats/0.png", root / "cats/copy.png")
    for name in (".ipynb_checkpoints", "cats/.ipynb_checkpoints", "__MACOSX"):
        fill(root / name)
    fill(root / "hamsters", 2)
    (root / "empty").mkdir()
    pictures = load_folder(root)
    np.testing.assert_array_equal(pictures.images, clean.images)
    notes = " ".join(pictures.notes)
    for words in ("notes.txt", "Export HEIC", "loose.png", "cut.png", "copy.png. The same picture"):
        assert words in notes
    assert "hamsters. It needs 5 pictures, and has 2" in notes and "empty. It needs 5" in notes
    assert not any(name in notes for name in ("DS_Store", "Thumbs", "checkpoints", "MACOSX"))


def test_a_picture_in_two_classes_is_in_neither(root):
    fill(root / "cats", 6)
    shutil.copy(root / "cats/5.png", root / "Dogs/5.png")
    pictures = load_folder(root)
    assert len(pictures.labels) == 10 and "more than one class" in pictures.notes[0]


def test_subfolders_are_groups_across_classes_unless_a_class_has_only_one(tmp_path):
    for name in ("a/Monday", "a/tuesday", "b/monday", "b/tuesday", "c/photos"):
        fill(tmp_path / name)
    assert sorted(np.bincount(load_folder(tmp_path).groups)) == [1] * 5 + [10, 10]


def test_the_folder_that_a_zip_adds_is_looked_into(root):
    pictures = load_folder(root.parent)
    assert pictures.classes == ["cats", "Dogs"] and "The only folder is pets" in pictures.notes[0]


def test_an_unusable_folder_gets_its_cause(root, monkeypatch):
    for name in ("train/a", "train/b", "Test/a"):
        fill(root.parent / "split" / name)
    causes = {
        root / "mice": "There is nothing at",
        root / "cats/0.png": "unpack it first",
        root / "cats": "a folder for each class",
        root.parent / "split": "parts of a data set",
        root.parent / "split/Test": "fewer than two",
    }
    for path, cause in causes.items():
        with pytest.raises(DataError, match=cause):
            load_folder(path)
    with pytest.raises(DataError, match="`size` must be"):
        load_folder(root, size=4000)
    monkeypatch.setattr(folders, "MOST_FILES", 9)
    with pytest.raises(DataError, match="over 9 files"):
        load_folder(root)


def table(tmp_path, content, **options):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_table(tmp_path / "t.csv", "kind", **options)


@pytest.mark.parametrize(
    "content",
    [
        "mass,kind,length\n1.5,pike,-2\n3,eel,4\n",
        '\ufeffmass, Kind ,length\r\n"1.5", pike ,−2\r\n\r\n3,eel,4\r\n,,\r\n',
        "Our catch;;\n\nmass;KIND;length;\n1,5;pike;-2;\n3;eel;4;\n",
        "kind\nmass\tkind\tlength\n1.5\tpike\t-2\n3\teel\t4",
        ",mass,kind,length\n0,1.5,pike,-2\n1,3,eel,4\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    X, y, classes = table(tmp_path, content)
    assert (X.tolist(), y.tolist(), classes) == ([[1.5, -2], [3, 4]], [1, 0], ["eel", "pike"])


def test_a_column_can_be_left_out_and_a_class_is_one_in_any_case(tmp_path):
    X, y, classes = table(tmp_path, "ID,mass,kind\nf1,1,Eel\nf2,2,eel\n", leave_out=["id"])
    assert (X.tolist(), y.tolist(), classes) == ([[1], [2]], [0, 0], ["Eel"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("mass,sort\n1,eel\n", "No column has the heading"),
        ("mass,kind\n", "needs rows"),
        ("mass,kind\n1,eel\n,pike\n", "Line 3, column 'mass'"),
        ("mass,kind\nnan,eel\n", "not a number"),
        ("mass,kind\n1,5,eel\n", "Line 2 needs"),
        ("mass,kind\n1,\n", "Line 2 needs a class"),
        ("mass;kind\n1.234;eel\n1,5;eel\n", "'1,5' is not a number"),
        ("mass,kind\n1,höki\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_an_unusable_table_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        table(tmp_path, content)
