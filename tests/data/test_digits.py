"""The MNIST subset is balanced, and its script keeps each picture with its label."""

import numpy as np

from course.convolutional_networks import samples
from data import make_digits


def test_every_ten_digits_hold_each_once_and_no_picture_is_in_both_sets():
    (x, y), (x_test, y_test) = samples.training_digits(), samples.held_out_digits()
    assert (x.shape, x_test.shape) == ((3000, 1, 28, 28), (1000, 1, 28, 28))
    assert (np.sort(np.r_[y, y_test].reshape(-1, 10)) == np.arange(10)).all()
    assert (x.min(), x.max()) == (0, 1)
    assert len({picture.tobytes() for picture in [*x, *x_test]}) == 4000


def test_the_script_cuts_a_table_into_the_stored_form():
    labels = np.repeat(np.arange(10), 500)
    table = np.zeros((5000, 785), dtype=np.uint8)
    table[np.arange(5000), labels], table[:, -1] = 255, labels
    levels, cut_labels = make_digits.cut(table)
    assert (samples.flat(levels).argmax(axis=1) == cut_labels).all() and levels.max() == 7
    assert (cut_labels[:3000] == samples.training_digits()[1]).all()
