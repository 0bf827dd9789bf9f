import pytest
from hypothesis import settings

from tests.support.chromium import launch_chromium

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    """Shared by every test, because a thread can run only one Playwright instance."""
    with launch_chromium() as browser:
        yield browser
