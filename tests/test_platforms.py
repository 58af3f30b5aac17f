"""What can be checked on Linux of Engram's support for other platforms."""

import ast
import io
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from engram.cli.shell import command_line, set_variable
from engram.domain.errors import InvalidInput
from engram.formats.export import passphrase
from scripts import check_platform
from scripts.check_platform import NEWEST_PYTHON, OLDEST_PYTHON, Host, dotted, problem

ROOT = Path(__file__).parents[1]
MACOS_12, MACOS_13, MACOS_14 = (21, 6), (22, 6), (23, 0)


@pytest.mark.parametrize(
    "host",
    [
        check_platform.this_host(),
        Host((3, 11), "Linux", "x86_64", (2, 28)),
        Host((3, 14), "Linux", "aarch64", (2, 41)),
        Host((3, 14), "Darwin", "arm64", MACOS_14),
        Host((3, 13), "Darwin", "arm64", MACOS_13),
        Host((3, 13), "Darwin", "x86_64", MACOS_13),
        Host((3, 14), "Windows", "amd64"),
    ],
)
def test_a_supported_platform_passes(host):
    assert problem(host) is None


@pytest.mark.parametrize(
    ("host", "reason"),
    [
        (Host((3, 9), "Darwin", "arm64", MACOS_14), "3.11 to 3.14, and this is 3.9"),
        (Host((3, 15), "Linux", "x86_64", (2, 41)), "make run PYTHON=python3.14"),
        (Host((3, 14), "Darwin", "x86_64", MACOS_14), "make run PYTHON=python3.13"),
        (Host((3, 14), "Darwin", "arm64", MACOS_13), "3.11 to 3.13 on an Intel Mac or macOS 13"),
        (Host((3, 12), "Darwin", "arm64", MACOS_12), "macOS 13 or newer"),
        (Host((3, 12), "Linux", "x86_64", (2, 17)), "has glibc 2.17"),
        (Host((3, 12), "Linux", "x86_64"), "has another C library"),
        (Host((3, 12), "Linux", "armv7l", (2, 36)), "Linux on armv7l"),
        (Host((3, 12), "FreeBSD", "amd64"), "FreeBSD"),
        (Host((3, 12), "Windows", "arm64"), "an x86-64 build of Python"),
        (Host((3, 14), "Linux", "x86_64", (2, 41), is_standard_python=False), "free-threaded"),
    ],
)
def test_an_unsupported_platform_is_told_why(host, reason):
    assert reason in problem(host)


def test_an_old_python_can_parse_the_check():
    assert ast.parse(Path(check_platform.__file__).read_text(), feature_version=(3, 6))


def test_the_package_and_the_readme_name_the_same_pythons():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest, newest = dotted(OLDEST_PYTHON), dotted(NEWEST_PYTHON)

    assert project["requires-python"] == f">={oldest},<3.{NEWEST_PYTHON[1] + 1}"
    assert f"| {oldest} to {newest} |" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_piped_output_is_utf8_whatever_the_code_page(team):
    text = "Tokyo → 東京"
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = ["engram", "write", text, "--url", team.owner.url, "--key", team.owner.key]

    done = subprocess.run([sys.executable, "-m", *command], env=env, capture_output=True)

    assert done.returncode == 0, done.stderr
    assert text in done.stdout.decode("utf-8")


def test_printed_commands_are_quoted_for_windows():
    words = [r"--env=DIR=C:\Users\Ana Li", r"C:\R&D\python.exe", r"C:\py\python.exe", "-m"]

    assert command_line(words, windows=True) == (
        r'"--env=DIR=C:\Users\Ana Li" "C:\R&D\python.exe" C:\py\python.exe -m'
    )
    assert set_variable("DIR", r"C:\O'Neil $x", windows=True) == r"$env:DIR = 'C:\O''Neil $x'"


def test_printed_commands_keep_their_values_in_a_unix_shell():
    value = "/tmp/O'Neil & $HOME"
    script = [set_variable("DIR", value), "printenv DIR", command_line(["echo", value])]

    assert subprocess.check_output(["sh", "-c", "\n".join(script)], text=True) == f"{value}\n" * 2


def test_encrypted_exports_are_refused_with_the_cryptography_of_intel_macs(monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography.cobblestone", None)

    with pytest.raises(InvalidInput, match="Intel Macs"):
        passphrase.encrypt([b"text"], "low tide")
    with pytest.raises(InvalidInput, match="Intel Macs"):
        next(passphrase.decrypt(io.BytesIO(passphrase.MAGIC), "low tide"))
