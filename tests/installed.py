"""Checks an installed `bellmanlab` from outside the checkout: python -m tests.installed PATH_TO_COMMAND"""

import json
import subprocess
import sys
from tempfile import TemporaryDirectory

from tests.support.app_page import AppPage
from tests.support.chromium import launch_chromium
from tests.support.server import Server


def check_installed_command(command):
    with TemporaryDirectory() as directory:
        arguments = [command, "solve", "student_mrp", "--gamma", "0", "--json"]
        assert json.loads(subprocess.check_output(arguments, cwd=directory))["values"]["Pass"] == 10
        with (
            Server([command, "--no-browser", "--port"], cwd=directory) as server,
            launch_chromium() as browser,
        ):
            app = AppPage(browser, server.url).open("mc_vs_td?gamma=0&alpha=1&episodes=100")
            assert app.get_state_values("td")["Pass"] == 10
            app.get_panel("td").get_by_role("button", name="Explore").click()
            app.page.get_by_role("figure").get_by_text("γ = 0 · α = 1").wait_for()
            assert app.errors == []
    print("The installed command works.")


if __name__ == "__main__":
    check_installed_command(sys.argv[1])
