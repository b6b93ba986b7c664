"""Where compiled kernels are kept. A cache that cannot be used costs time, and nothing else."""

import ast
import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

_PACKAGE = "social_force_nav"
_ROOT = Path(__file__).parents[2]


class _Locator(caching._CacheLocator):
    """A folder named after all that a kernel inlines; numba's locators watch only its own file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = function.__code__.co_filename
        self._line = function.__code__.co_firstlineno
        source = Path(self._py_file)
        sources = b"".join(path.read_bytes() for path in sorted(_imported(source)))
        self._digest = hashlib.sha256(numba.__version__.encode() + sources).hexdigest()
        self._folder = _cache_root() / f"{source.stem}-{self._digest[:12]}"

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes: Any = (_Locator,)


class KernelCache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            compiled = super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            # Saving reads the index too.
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _say_once("Compiling the numba kernels for this machine, which may take a minute.")
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _say_once(
                f"Cannot keep the kernels in {_cache_root()} ({error.strerror}), so every start "
                "compiles them; set NUMBA_CACHE_DIR to a folder that can be written."
            )


def _cache_root() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("NUMBA_CACHE_DIR") or caches / _PACKAGE)


@cache
def _imported(source: Path) -> frozenset[Path]:
    """The file, and all files of this package that it imports, however indirectly."""
    names = []
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = (_ROOT / f"{name.replace('.', '/')}.py" for name in names if name.startswith(_PACKAGE))
    return frozenset([source]).union(*(_imported(path) for path in paths if path.is_file()))


@cache
def _say_once(message: str) -> None:
    logging.getLogger(_PACKAGE).warning(message)
