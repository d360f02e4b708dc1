"""Each way to install the package. Those that compile the kernel again are left to `make matrix`."""

import zipfile

import pytest
from support import ROOT, run

KERNEL = "from compatshim.kernel import instruction_set; print(instruction_set())"
NO_COMPILER = {"CC": "false", "CXX": "false"}
QUICK_COMPILER = dict.fromkeys(["CC", "CXX"], ROOT / "tests" / "quick-c++")


def test_the_wheel_is_abi3_typed_and_licensed(dist):
    (wheel,) = dist.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "-cp38-abi3-" in wheel.name and {"compatshim.pth", "compatshim.start", "compatshim/py.typed"} <= set(names)
    assert any(name.endswith("/LICENSE") for name in names) and any(name.endswith(".abi3.so") for name in names)


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize(
    "source", ["wheel", *(pytest.param(source, marks=pytest.mark.matrix) for source in ("sdist", "git"))]
)
def test_it_installs_activates_and_leaves_nothing_behind(environment, dist, checkout, source, installer):
    venv = environment()
    venv.uv_pip("install", "pip", "packaging", "wrapt")
    files = venv.files()
    what = f"git+{checkout.as_uri()}" if source == "git" else next(dist.glob("*.whl" if source == "wheel" else "*.gz"))

    def pip(verb, *arguments):
        if installer == "uv":
            venv.uv_pip(verb, *arguments, **QUICK_COMPILER)
        else:
            venv.run("-m", "pip", verb, *["--yes"] * (verb == "uninstall"), *arguments, timeout=900, **QUICK_COMPILER)

    pip("install", what)
    assert venv.is_active(COMPATSHIM=1) and not venv.is_active()
    assert venv.run("-c", KERNEL).stdout != "None\n"
    assert run(venv.folder / "bin" / "compatshim", "--version", PYTHONPATH="").stdout.startswith("compatshim 0.")
    pip("uninstall", "compatshim")
    assert venv.files() == files and not venv.is_active(COMPATSHIM=1)


def test_the_sdist_installs_without_a_compiler_and_says_so(environment, dist):
    venv = environment()
    venv.uv_pip("install", "--no-cache", *dist.glob("*.gz"), **NO_COMPILER)
    assert venv.is_active(COMPATSHIM=1) and venv.run("-c", KERNEL).stdout == "None\n"
    assert "plain" in venv.run("-m", "compatshim", "status").stdout


def test_an_editable_install_activates_beside_coverages_hook(environment, checkout):
    venv = environment()
    venv.uv_pip("install", "--editable", checkout, "coverage", **NO_COMPILER)
    assert venv.is_active(COMPATSHIM=1) and not venv.is_active()
    (venv.folder / "program.py").write_text(
        "import collections, sys; print(collections.Mapping, sys.modules['compatshim'])"
    )
    done = venv.run("-m", "coverage", "run", "program.py", COMPATSHIM=1, COMPATSHIM_ENABLE="python.*")
    assert str(checkout) in done.stdout and str(ROOT) not in done.stdout
    assert "100%" in venv.run("-m", "coverage", "report", "--include=program.py").stdout
