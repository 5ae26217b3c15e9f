"""Written by `ortbuild exec`: answers for the cmake wheel, with ortbuild's programs."""
import os
import subprocess
import sys

CMAKE_BIN_DIR = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def _run(name: str) -> None:
    raise SystemExit(subprocess.call([os.path.join(CMAKE_BIN_DIR, name)] + sys.argv[1:], close_fds=False))


def cmake() -> None:
    _run("cmake")


def ctest() -> None:
    _run("ctest")


def cpack() -> None:
    _run("cpack")
