"""Macromedia Director's main loop on trio.

The public names are listed in __init__.pyi. They load on first use, so that `--help` and pytest's
startup do not pay for trio.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
