"""Compile loops with numba once, then run them from a disk cache without importing numba.

Importing numba and loading a function from its own cache takes longer than most inference does. So a kernel's
machine code is kept as an object file, which llvmlite alone can load.

Kernels take integers, floats, one-dimensional arrays and named tuples of those, and return an integer. They cannot
allocate or raise, and they release the GIL.
"""

import contextlib
import ctypes
import functools
import hashlib
import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec

import numpy as np

Array = np.ndarray[Any, Any]
Arguments = ParamSpec("Arguments")

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}
_ENTRY = "mln_kernel"
_lock = threading.Lock()
_registered: set[FunctionType] = set()
_engines: list[Any] = []  # Machine code lives as long as the engine that loaded it.


def kernel(function: Callable[Arguments, int]) -> Callable[Arguments, int]:
    """Run `function` as machine code, together with the plain functions that it calls."""
    loaded: dict[str, Callable[[bytes], int]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> int:
        signature = _describe(arguments)
        if signature not in loaded:
            with _lock:
                if signature not in loaded:
                    loaded[signature] = _load(function, arguments, signature)
        return loaded[signature](_pack(arguments))

    return call  # type: ignore[return-value]


def _describe(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{getattr(value, '_fields', '')}({','.join(map(_describe, value))})"
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise TypeError("a kernel takes contiguous one-dimensional arrays")
        return value.dtype.str
    return "float" if isinstance(value, float) else "int"


def _pack(value: Any) -> bytes:
    """Lay a value out as numba does. An array is (owner, parent, items, item size, data, shape, stride)."""
    if isinstance(value, tuple):
        return b"".join(map(_pack, value))
    if isinstance(value, np.ndarray):
        return struct.pack("7Q", 0, 0, value.size, value.itemsize, value.ctypes.data, value.size, value.itemsize)
    return struct.pack("d" if isinstance(value, float) else "q", value)


def _numba_type(value: Any) -> Any:
    import numba

    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types([_numba_type(item) for item in value], type(value))
    if isinstance(value, np.ndarray):
        return numba.from_dtype(value.dtype)[::1]
    return numba.float64 if isinstance(value, float) else numba.int64


def _reachable(function: Any, seen: set[Any]) -> Iterator[Any]:
    """The function, and every function and constant that its machine code depends on."""
    seen.add(function)
    yield function
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, FunctionType) and value not in seen:
            yield from _reachable(value, seen)
        elif isinstance(value, int | float | np.number):
            yield value


def _fingerprint(item: Any) -> Any:
    code = getattr(item, "__code__", None)
    return item if code is None else (code.co_code, code.co_consts, code.co_names, item.__defaults__)


def _load(function: Any, arguments: tuple[Any, ...], signature: str) -> Callable[[bytes], int]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**processor, opt=2, jit=True)
    parts = [_fingerprint(item) for item in _reachable(function, set())]
    key = hashlib.sha256(repr((parts, signature, processor, llvm.llvm_version_info)).encode())
    key.update(Path(__file__).read_bytes())
    name = f"{function.__name__.strip('_')}-{key.hexdigest()[:24]}.o"

    code = _read(name)
    if code is None:
        code = _compile(function, arguments, machine)
        _write(name, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(engine.get_function_address(_ENTRY))


def _cache_folders() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__")
    from platformdirs import user_cache_path

    yield user_cache_path("mln")


def _read(name: str) -> bytes | None:
    """Cached machine code, unless it is missing or damaged."""
    for folder in _cache_folders():
        with contextlib.suppress(OSError):
            content = (folder / name).read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                return content[32:]
    return None


def _write(name: str, code: bytes) -> None:
    """Cache in the first folder that can be written. With none, each process compiles for itself."""
    for folder in _cache_folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            partial = folder / f"{name}.{os.getpid()}"
            partial.write_bytes(hashlib.sha256(code).digest() + code)
            partial.replace(folder / name)
            return


def _compile(function: Any, arguments: tuple[Any, ...], machine: Any) -> bytes:
    import llvmlite.binding as llvm
    import numba
    from numba.extending import register_jitable

    if not _registered and sys.stderr and sys.stderr.isatty():
        print("mln: compiling for this machine, which only a first run does", file=sys.stderr)
    for item in _reachable(function, set()):
        if isinstance(item, FunctionType) and item not in _registered:
            register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(item)
            _registered.add(item)
    signature = numba.int64(numba.types.CPointer(_numba_type(arguments)))
    entry = numba.cfunc(signature, **_OPTIONS)(lambda packed: function(*packed[0]))

    # Only the path that reports an exception needs numba's runtime, and it starts by taking the GIL.
    module = llvm.parse_assembly(entry.inspect_llvm())
    module.link_in(llvm.parse_assembly("define void @numba_gil_ensure(ptr %state) { unreachable }"))
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == entry.native_name:
            symbol.name = _ENTRY
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    needed = [symbol.name for symbol in module.functions if symbol.is_declaration]
    if runtime := [name for name in needed if name.startswith(("numba", "NRT", "Py", "_Py"))]:
        raise TypeError(f"kernel {function.__name__} cannot run without numba: it needs {', '.join(runtime)}")
    return machine.emit_object(module)
