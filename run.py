"""Install what is missing into .venv, then start the app or run the tests.

python run.py [ARGUMENTS]        as `bellmanlab [ARGUMENTS]`
python run.py test [ARGUMENTS]   as `pytest [ARGUMENTS]`, with a browser
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).resolve().parent
VENV_DIRECTORY = PROJECT_DIRECTORY / ".venv"
PYTHON = str(VENV_DIRECTORY / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def run_command(*command: str) -> None:
    subprocess.run(command, check=True)


def install_package(extras: str) -> None:
    """Install once for each version of pyproject.toml, so that later starts need no network."""
    marker_file = VENV_DIRECTORY / f"installed-{extras or 'app'}"
    expected_hash = hashlib.sha256((PROJECT_DIRECTORY / "pyproject.toml").read_bytes()).hexdigest()
    if marker_file.exists() and marker_file.read_text() == expected_hash:
        return
    print("Installing into .venv. This takes a minute, once.", file=sys.stderr)
    if not Path(PYTHON).with_name("pip.exe" if os.name == "nt" else "pip").exists():
        run_command(sys.executable, "-m", "venv", str(VENV_DIRECTORY))
    requirement = f"{PROJECT_DIRECTORY}[{extras}]" if extras else str(PROJECT_DIRECTORY)
    run_command(PYTHON, "-m", "pip", "install", "--quiet", "--editable", requirement)
    marker_file.write_text(expected_hash)


def install_browser() -> None:
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    if sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian":
        apt = ("apt-get", "-qq") if os.geteuid() == 0 else ("sudo", "apt-get", "-qq")
        run_command(*apt, "update")
        run_command(*apt, "install", "--yes", "chromium")
    else:
        run_command(PYTHON, "-m", "playwright", "install", "--with-deps", "--only-shell", "chromium")


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        install_package("test")
        install_browser()
        os.chdir(PROJECT_DIRECTORY)
        run_command(PYTHON, "-m", "pytest", *arguments[1:])
    else:
        install_package("")
        command = (PYTHON, "-m", "sim", *arguments)
        if os.name == "posix":  # replace this process, so that signals reach the server
            os.execv(PYTHON, command)
        run_command(*command)


if __name__ == "__main__":
    if sys.version_info < (3, 14):  # noqa: UP036
        sys.exit("Bellman Lab needs Python 3.14 or newer.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
