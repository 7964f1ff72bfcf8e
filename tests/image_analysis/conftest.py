import pytest

from tests.support.notebooks import running


@pytest.fixture(scope="package")
def run():
    with running("04_image_analysis") as finished:
        yield finished
