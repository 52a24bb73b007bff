"""Imports whole packages, so that rules, templates, views and commands need no central list."""

import importlib
import pkgutil
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Import every module in a package, and in the packages inside it."""
    path = importlib.import_module(package).__path__
    return [importlib.import_module(m.name) for m in pkgutil.walk_packages(path, f"{package}.")]
