from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import find_spec

from compatshim import Changes, Patch, Unavailable

#: From LLVM's option parser, its IR and its C interface: a library may hold only a part of LLVM.
LLVM_SYMBOLS = ("_ZN4llvm2cl6Option11addArgumentEv", "_ZN4llvm11LLVMContextC1Ev", "LLVMContextCreate")


def on_glibc() -> bool:
    try:
        return sys.platform == "linux" and bool(os.confstr("CS_GNU_LIBC_VERSION"))
    except (OSError, ValueError):
        return False


def build_exports_llvm(_: None) -> bool:
    if not on_glibc():
        return False
    from ._elf import exports_any

    spec = getattr(sys.modules["triton"], "__spec__", None) if "triton" in sys.modules else find_spec("triton")
    folders = spec and spec.submodule_search_locations
    files = (os.path.join(folder, "_C", "libtriton" + end) for folder in folders or () for end in EXTENSION_SUFFIXES)
    return any(exports_any(file, LLVM_SYMBOLS) for file in files if os.path.isfile(file))


def keep_llvms_apart(spec: ModuleSpec) -> bool:
    from . import _linker

    other_llvm = next(filter(None, map(_linker.global_provider, LLVM_SYMBOLS)), None)
    if other_llvm is None or not spec.has_location or _linker.is_loaded(str(spec.origin)):
        return False
    try:
        _linker.load_self_bound(str(spec.origin))
    except OSError as error:
        raise ImportError(
            f"triton would crash on the LLVM in {other_llvm}, and compatshim cannot keep the two apart: {error}. "
            "Import triton before the first window or GL context is opened.",
            name=spec.name,
            path=spec.origin,
        ) from None
    return True


def apply(changes: Changes, _: None) -> None:
    changes.before_import("triton._C.libtriton", keep_llvms_apart)


def reproduce() -> None:
    import ctypes

    try:
        gl = ctypes.CDLL("libOSMesa.so.8", ctypes.RTLD_GLOBAL)  # As PyOpenGL loads it.
    except OSError:
        raise Unavailable("needs libOSMesa.so.8 (Debian: libosmesa6)") from None
    rgba, unsigned_byte, triangles = 0x1908, 0x1401, 4
    gl.OSMesaCreateContext.restype = ctypes.c_void_p
    pixel = (ctypes.c_ubyte * 4)()
    assert gl.OSMesaMakeCurrent(ctypes.c_void_p(gl.OSMesaCreateContext(rgba, None)), pixel, unsigned_byte, 1, 1)

    import triton

    assert triton.cdiv(7, 2) == 4
    gl.glColor3ub(0, 255, 0)
    gl.glBegin(triangles)
    for x, y in (-2, -2), (2, -2), (0, 2):
        gl.glVertex2i(x, y)
    gl.glEnd()
    gl.glFinish()
    assert list(pixel) == [0, 255, 0, 255]


PATCH = Patch(
    "triton.llvm_clash",
    fault="After a window or GL context is opened, importing triton kills the process; building any torch optimizer "
    "imports it. Mesa has put its LLVM in the global symbol scope, and the LLVM that libtriton.so exports (seen in "
    "triton 3.7 to 3.9) binds to it.",
    fix="When another LLVM is loaded globally, libtriton.so is loaded with RTLD_DEEPBIND, so that it binds to its "
    "own. A preloaded allocator stays in use. Where that cannot be done, the import raises an ImportError.",
    remedy="Put `import triton` before the first window, GL context or `import tensorflow`.",
    link="https://github.com/pytorch/pytorch/issues/129100",
    symptoms=[
        r"(?is)segmentation fault(?!.*File \")",  # The shell's message, which is all that most users see.
        r"(?is)(segmentation fault|fatal python error).*(libtriton|triton[/\\])",
        r"triton would crash on the LLVM in",
    ],
    early=True,
    probe=build_exports_llvm,
    apply=apply,
    reproducer=reproduce,
)
