"""Needs triton 3.7 or later, torch, pygame, Xvfb, Mesa with OSMesa and EGL, tcmalloc and jemalloc."""

import ctypes.util
import signal
import sys

import pytest
from support import needs, python, run

from compatshim.patches.triton import _elf, _linker

needs("triton", "torch", "pygame")

OSMESA = """
import ctypes
gl = ctypes.CDLL("libOSMesa.so.8", ctypes.RTLD_GLOBAL)
gl.OSMesaCreateContext.restype = ctypes.c_void_p
pixel = (ctypes.c_ubyte * 4)()
assert gl.OSMesaMakeCurrent(ctypes.c_void_p(gl.OSMesaCreateContext(0x1908, None)), pixel, 0x1401, 1, 1)
"""
EGL = """
import ctypes
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
surfaceless = ctypes.c_void_p(egl.eglGetPlatformDisplay(0x31DD, None, None))
assert egl.eglInitialize(surfaceless, None, None)
"""
COMPILE_AND_DRAW = """
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def halve(values):
    at = values + tl.arange(0, 64)
    tl.store(at, tl.load(at) * 0.5)

kernel = triton.compile(triton.compiler.ASTSource(halve, {"values": "*fp32"}), target=GPUTarget("cuda", 80, 32))
assert "mul.f32" in kernel.asm["ptx"]
gl.glColor3ub(0, 0, 255)
gl.glRecti(-1, -1, 1, 1)
gl.glFinish()
assert list(pixel) == [0, 0, 255, 255]
"""
WINDOW_THEN_OPTIMIZER = """
import pygame, sys, torch
pygame.display.set_mode((8, 8))
assert pygame.display.get_driver() == "x11"
weight = torch.ones(1, requires_grad=True)
optimizer = torch.optim.SGD([weight], lr=0.25)
weight.sum().backward()
optimizer.step()
assert weight.item() == 0.75 and "triton._C.libtriton" in sys.modules
"""
#: Prints whether the patch acted.
RECORD = "import compatshim.engine.usage as usage; used = usage.start()\n{}\nprint(('triton.llvm_clash', '') in used)"


@pytest.mark.parametrize("graphics", [OSMESA, EGL], ids=["OSMesa", "EGL"])
def test_the_crash_and_its_end(graphics):
    assert python(graphics + "import triton", check=False).returncode in (-signal.SIGSEGV, -signal.SIGABRT)
    assert python(RECORD.format(graphics + "import triton")).stdout == "True\n"


@pytest.mark.parametrize("allocator", ["", "libtcmalloc_minimal.so.4", "libjemalloc.so.2"])
def test_triton_compiles_and_gl_draws(allocator, tmp_path):
    script = tmp_path / "both.py"
    script.write_text("import compatshim" + OSMESA + COMPILE_AND_DRAW)
    done = run(sys.executable, script, LD_PRELOAD=allocator, TRITON_CACHE_DIR=tmp_path / "cache")
    assert "cannot be preloaded" not in done.stderr


def test_a_window_then_an_optimizer():
    command = "xvfb-run", "-a", sys.executable, "-c"
    assert run(*command, WINDOW_THEN_OPTIMIZER, check=False).returncode > 128
    run(*command, "import compatshim" + WINDOW_THEN_OPTIMIZER)


@pytest.mark.parametrize("program", ["import triton", "import triton" + OSMESA], ids=["no GL", "triton first"])
def test_a_working_program_is_left_alone(program):
    assert python(RECORD.format(program)).stdout == "False\n"


def test_an_import_error_explains_where_deep_binding_is_unsafe():
    sanitizer = ctypes.util.find_library("asan")
    assert sanitizer, "needs libasan, which comes with gcc"
    program = "import compatshim, ctypes; ctypes.CDLL('libOSMesa.so.8', ctypes.RTLD_GLOBAL); import triton"
    preload = f"{sanitizer}:libstdc++.so.6"
    done = python(program, check=False, LD_PRELOAD=preload, ASAN_OPTIONS="detect_leaks=0")
    message = done.stderr.splitlines()[-1]
    assert message.startswith("ImportError: triton would crash on the LLVM in ")
    assert "libLLVM" in message and "libasan" in message and "Import triton before" in message


def test_a_build_that_hides_its_llvm_is_skipped_whatever_its_version(tmp_path):
    (tmp_path / "triton/_C").mkdir(parents=True)
    (tmp_path / "triton/__init__.py").write_text("__version__ = '3.9.0+vendor'")
    (tmp_path / "triton/_C/libtriton.so").symlink_to(_linker.global_provider("posix_memalign"))
    program = """
        import compatshim, triton
        print(*[it.state for it in compatshim.status() if it.id == "triton.llvm_clash"])
    """
    assert python(program, cwd=tmp_path).stdout == "skipped\n"


def test_torch_is_not_imported():
    python("import compatshim, sys" + OSMESA + "import triton; assert 'torch' not in sys.modules")


def test_a_symbol_that_a_library_only_uses_is_not_exported():
    maths = _linker._file_defining("cos", ctypes.CDLL("libm.so.6"))
    assert _elf.exports_any(maths, ["no_such_symbol", "cos"])
    assert not _elf.exports_any(maths, ["__cxa_finalize", "no_such_symbol"])
    assert not _elf.exports_any(__file__, ["cos"])
