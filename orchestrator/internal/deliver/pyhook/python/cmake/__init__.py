"""Written by `ortbuild exec`: answers for the cmake wheel, with ortbuild's programs."""
import os
import subprocess
import sys

CMAKE_BIN_DIR = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def _run(name):
    raise SystemExit(subprocess.call([os.path.join(CMAKE_BIN_DIR, name)] + sys.argv[1:], close_fds=False))


def cmake():
    _run("cmake")


def ctest():
    _run("ctest")


def cpack():
    _run("cpack")
