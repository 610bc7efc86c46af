"""Checking for optional dependencies, and telling the user how to install them."""

import re
from importlib.util import find_spec

from fillerdet.core.errors import FillerdetError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise FillerdetError(f"this needs {', '.join(missing)}, of the {extra} extra; run: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Return a pip command that names the extra's packages, so that it works wherever fillerdet was installed from."""
    from importlib.metadata import requires

    marked = (line.partition(";") for line in requires("fillerdet") or ())
    needed = [package.strip() for package, _, marker in marked if re.search(rf"extra == .{extra}.", marker)]
    return "pip install " + " ".join(f'"{package}"' for package in needed)
