"""Saying how to install what an optional feature needs."""

from importlib.util import find_spec

from fillerdet.core.errors import FillerdetError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise FillerdetError(f"this needs {', '.join(missing)}; in fillerdet's folder, run: pip install '.[{extra}]'")
