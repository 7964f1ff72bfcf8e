import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checks import values

ARRAYS = arrays.arrays(
    arrays.integer_dtypes()
    | arrays.floating_dtypes()
    | arrays.complex_number_dtypes()
    | arrays.boolean_dtypes(),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
LEAVES = (
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.complex_numbers() | ARRAYS
)
PLAIN = st.recursive(
    LEAVES | st.text(),
    lambda parts: st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(st.text(), parts),
    max_leaves=5,
)


@given(PLAIN)
def test_a_plain_value_comes_back_as_it_went(value):
    back = values.loads(values.dumps(values.plain(value)))
    assert type(back) is type(value)
    np.testing.assert_equal(back, value)


@pytest.mark.parametrize(
    "encoded",
    [
        b"\x80\x04pickle",
        b'{"array":["O",[1],"AAAAAAAAAAA="]}',
        b'{"array":["f8",[1000000000000],""]}',
        b'{"array":["nonsense",[1],""]}',
        b'{"complex":[[],{}]}',
        b'{"unknown":1}',
        b"[" * 100_000,
    ],
    ids=range(7),
)
def test_malformed_bytes_are_a_value_error(encoded):
    with pytest.raises(ValueError):
        values.loads(encoded)
