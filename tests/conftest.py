import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets."""
    if not (folder := os.getenv("UNTAUGHT_DATA")):
        pytest.skip("UNTAUGHT_DATA is not set")
    return Path(folder)
