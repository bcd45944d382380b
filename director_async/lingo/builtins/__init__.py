"""Lingo's builtins and properties, a module for each topic. Importing one declares its names."""

from importlib import import_module
from pkgutil import iter_modules


def declare_all() -> None:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
