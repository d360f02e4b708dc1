"""Builds what setup.cfg cannot declare: the start-up .pth file and the two optional extensions."""

import sysconfig
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build import build


class BuildPth(Command):
    """Writes compatshim.pth, whose one line runs startup/boot.py only when a variable asks for the shim."""

    user_options = []  # noqa: RUF012
    editable_mode = False

    def initialize_options(self):
        self.build_lib = None

    def finalize_options(self):
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def run(self):
        folder = Path(self.build_lib)
        if self.editable_mode:
            # An editable wheel drops build_lib but keeps its .data folder.
            folder = Path(self.get_finalized_command("install").install_data).with_name("purelib")
        folder.mkdir(parents=True, exist_ok=True)
        self.copy_file("compatshim/startup/boot.py", str(folder / "_compatshim_boot.py"))
        # Every start of Python compiles this line, so it is kept short.
        line = "import os; os.environ.keys() & {'COMPATSHIM', 'COMPATSHIM_ERA', 'COMPATSHIM_DEVICE'} and "
        line += "__import__('_compatshim_boot')\n"
        (folder / "compatshim.pth").write_text(line, encoding="ascii")
        # From Python 3.15 on this file takes the line's place, and later releases ignore such lines (PEP 829).
        (folder / "compatshim.start").write_text("_compatshim_boot:started\n", encoding="ascii")


class Build(build):
    sub_commands = [*build.sub_commands, ("build_pth", None)]  # noqa: RUF012


SOURCES = Path("compatshim/kernel/cpu/csrc")

kernel = Extension(
    "compatshim.kernel.cpu._native",
    sources=sorted(path.as_posix() for path in SOURCES.glob("*.cpp")),
    depends=sorted(path.as_posix() for path in SOURCES.rglob("*.h")),
    define_macros=[("Py_LIMITED_API", "0x03080000")],
    py_limited_api=True,
    extra_compile_args=[
        "-std=c++17",
        "-O3",
        "-g0",
        "-ffp-contract=fast",
        "-fno-math-errno",
        "-fno-strict-aliasing",
        "-fno-trapping-math",
        "-fvisibility=hidden",
        "-pthread",
    ],
    extra_link_args=["-pthread"],
    libraries=["dl"],
    # Without a compiler the package still installs, and uses plain torch operations.
    optional=True,
)

calls = Extension(
    "compatshim.kit._calls",
    sources=["compatshim/kit/_calls.c"],
    define_macros=[("Py_LIMITED_API", "0x03080000")],
    py_limited_api=True,
    extra_compile_args=["-g0"],
    optional=True,
)

# A free-threaded Python has no stable ABI to build for, so it goes without them.
has_stable_abi = not sysconfig.get_config_var("Py_GIL_DISABLED")

setup(
    ext_modules=[kernel, calls] if has_stable_abi else [],
    options={"bdist_wheel": {"py_limited_api": "cp38"}} if has_stable_abi else {},
    cmdclass={"build": Build, "build_pth": BuildPth},
)
