import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data: real speech, and files written by other tools."""
    folder = Path(os.environ.get("FADELINE_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        if os.environ.get("FADELINE_REQUIRE_TEST_DATA"):
            pytest.fail(f"no test data at {folder}")
        pytest.skip("needs outside data: see docs/development.md")
    return folder


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keep the tests' models and downloads out of the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FADELINE_CACHE", str(folder))
        yield folder
