"""Written by `ortbuild exec`: keeps its cmake first on the PATH of the programs that Python starts."""
import os
import sys

TYPE_CHECKING = False  # importing typing would slow down every start of Python
if TYPE_CHECKING:
    from collections.abc import MutableMapping
    from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_PROGRAMS = os.path.dirname(_HERE)


def _put_first(env: "MutableMapping[str, str]", name: str, folder: str) -> None:
    others = [entry for entry in env.get(name, "").split(os.pathsep) if entry and entry != folder]
    env[name] = os.pathsep.join([folder] + others)


def _before_start(event: str, arguments: "tuple[Any, ...]") -> None:
    if event != "subprocess.Popen":
        return
    env = os.environ if arguments[3] is None else arguments[3]
    try:
        # A caller that made a PATH without the stand-ins means it.
        if _PROGRAMS in env.get("PATH", "").split(os.pathsep):
            _put_first(env, "PATH", _PROGRAMS)
            _put_first(env, "PYTHONPATH", _HERE)
    except TypeError:  # the environment is made of bytes, or cannot be changed
        pass


def _run_hidden_module() -> None:
    """Runs the sitecustomize that Python would have found without this one, such as pip's."""
    from importlib import machinery, util

    spec = machinery.PathFinder.find_spec(__name__, [entry for entry in sys.path if os.path.abspath(entry) != _HERE])
    if spec and spec.loader:
        sys.modules[__name__] = module = util.module_from_spec(spec)
        spec.loader.exec_module(module)


if hasattr(sys, "addaudithook"):  # from Python 3.8
    sys.addaudithook(_before_start)
_run_hidden_module()
