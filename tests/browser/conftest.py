import pytest
from playwright.sync_api import expect

from tests.support.app_page import DEFAULT_TIMEOUT_MS, AppPage
from tests.support.server import Server

expect.set_options(timeout=DEFAULT_TIMEOUT_MS)


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture
def create_app(server, browser):
    """Creates pages in separate browser profiles. A script error or an external request fails the test."""
    apps = []

    def create_app(base_url=server.url, **context_options):
        apps.append(AppPage(browser, base_url, **context_options))
        return apps[-1]

    yield create_app
    for app in apps:
        app.page.context.close()
    assert [error for app in apps for error in app.errors] == []


@pytest.fixture
def app(create_app):
    return create_app()
