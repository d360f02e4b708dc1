"""What setup reads from a project's files."""

import pytest

from compatshim.project.project import Project

PINS = "# für a V100\ntorch==1.8.1+cu111  # note\nsklearn\ntimm \\\n  ==0.3.2 --hash=sha256:00\n"
SAME_NEEDS = {
    "requirements.txt": PINS,
    "crlf/requirements.txt": PINS.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16/requirements.txt": PINS.replace("\n", "\r\n").encode("utf-16"),
    "latin/requirement.txt": PINS.encode("cp1252"),
    "environment.yml": "name: a\ndependencies:\n- python=3.7\n- pytorch::pytorch=1.8.1=py3.7_cuda11\n"
    "- zlib=1.2.11=h7_3\n- pip:\n  - sklearn==0.0\n  - timm==0.3.2\n",
    "cr/environment.yml": "name: a\rdependencies:\r- pytorch=1.8.1\r- scikit-learn\r- timm=0.3.2\r",
    "export/requirements.txt": "torch=1.8.1=pypi_0\nscikit-learn @ file:///tmp/build/work\ntimm=0.3.2=pypi_0\n",
    "setup.py": "raise SystemExit\nbase = ['torch==1.8.1']\nbase += ['sklearn']\n"
    "setup(install_requires=base + ['timm==0.3.2'])",
    "setup.cfg": "[options]\ninstall_requires =\n  torch==1.8.1\n  sklearn\n  timm==0.3.2\n",
    "pyproject.toml": "[project]\ndependencies = ['torch==1.8.1', 'sklearn', 'timm==0.3.2']",
    "poetry/pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.7'\ntorch = '1.8.1'\nsklearn = '*'\n"
    "timm = {version = '0.3.2'}",
    "brackets/environment.yml": "dependencies:\n- pytorch[version='1.8.1']\n- sklearn=0.1|0.2\n- timm 0.3.2 py_0",
    "wheel/requirements.txt": "https://a.invalid/torch-1.8.1%2Bcu111-cp37-cp37m-linux_x86_64.whl\nsklearn\ntimm==0.3.2",
    "Pipfile": "[packages]\ntorch = '==1.8.1'\nsklearn = '*'\ntimm = '==0.3.2'",
}


def needs(folder):
    return sorted(map(str, Project(folder).needs))


@pytest.mark.parametrize("name", SAME_NEEDS)
def test_every_form_gives_the_same_needs(project, name):
    if name.endswith(".yml"):
        pytest.importorskip("yaml")
    folder = project.write({name.rpartition("/")[2]: SAME_NEEDS[name]})
    assert needs(folder) == ["scikit-learn", "timm==0.3.2", "torch==1.8.1"]


def test_includes_are_followed_and_all_else_is_only_shown(project):
    (project.path.parent / "outside.txt").write_text("secret")
    lines = ["-r more/base.txt", "-r ../outside.txt", "-f https://a.invalid/wheels", "--no-binary :all:", "a; rm -rf x"]
    lines += ["-e git+https://me:token@a.invalid/b.git#egg=b", "c @ https://a.invalid/c.zip", "d.whl", "-e ."]
    folder = project.write({"requirements.txt": "\n".join(lines), "more/base.txt": "-r../requirements.txt\ntqdm"})
    read = Project(folder)
    assert list(map(str, read.needs)) == ["tqdm"] and read.found.import_root == folder
    assert len(read.found.unused) == 6 and [it.name for it in read.origins] == ["b"]


def test_imports_make_up_for_a_missing_list(project):
    files = {
        "train.py": "import os, cv2, mystery, utils, datasets\nfrom torch.utils import tensorboard",
        "utils.py": "try:\n    import wandb, seaborn\nexcept ImportError:\n    import yaml",
        "datasets/mine.py": "import tqdm\nx.cuda(async=True)",
        "loggers/wandb/sweep.py": "import wandb, tensorflow",
        "docs/conf.py": "import jinja2",
    }
    assert needs(project.write(files)) == ["opencv-python", "pyyaml", "tensorboard", "tqdm"]


def test_versions_in_the_readme_and_in_asserts(project):
    readme = "Run `conda install pytorch==1.7.1 -c pytorch`, with lr=0.1.\n```\nyacs   0.1.8\n```"
    read = Project(project.write({"README.md": readme, "a.py": "import timm\nassert timm.__version__ == '0.3.2'"}))
    assert list(map(str, map(read.hint, ["timm", "torch", "yacs"]))) == ["timm==0.3.2", "torch==1.7.1", "yacs==0.1.8"]


def test_the_instructions_name_packages_that_the_table_lacks(project):
    readme = "pip install first_one \\\n  'second>=1' unused -r third\nconda install fourth\npip install -i URL fifth"
    readme += "\nThen pip install the others."
    files = {"README.md": readme, "train.py": "import first_one, second, third, fourth, fifth"}
    assert needs(project.write(files)) == ["first-one", "second", "unused"]


def test_a_large_package_is_installed_only_if_the_main_script_starts_with_it(project):
    files = {
        "tools/train.py": "from logs import board",
        "logs/board.py": "import tensorflow\ndef tune():\n    import ray, export",
        "export.py": "import jax",
    }
    assert needs(project.write(files)) == ["tensorflow"]


@pytest.mark.parametrize(
    ("line", "hints"),
    [
        ("env.seed(0)", ["gym<0.24"]),
        ("state, reward, done, _ = self.env.step(action)", ["gym<0.24"]),
        ("state, reward, ended, cut, _ = env.step(action)", []),
    ],
)
def test_calls_of_the_old_gym_outweigh_the_date(project, line, hints):
    assert list(map(str, Project(project.write({"main.py": f"import gym\n{line}"})).found.constraints)) == hints


@pytest.mark.parametrize(
    "files",
    [
        {"poetry.lock": '[[package]]\nname = "Timm"\nversion = "0.3.2"'},
        {"uv.lock": 'version = 1\n[[package]]\nname = "mine"\n[[package]]\nname = "timm"\nversion = "0.3.2"'},
        {"Pipfile.lock": '{"default": {"timm": {"version": "==0.3.2"}, "mine": {"path": "."}}}'},
    ],
    ids=min,
)
def test_a_lock_outranks_the_readme(project, files):
    read = Project(project.write({**files, "README.md": "pip install timm==0.1.0", "a.py": "import timm"}))
    assert str(read.hint("timm")) == "timm==0.3.2"


def test_dynamic_dependencies(project):
    text = '[project]\ndynamic = ["dependencies"]\n[tool.setuptools.dynamic]\ndependencies = {file = "deps/a.in"}'
    assert needs(project.write({"pyproject.toml": text, "deps/a.in": "timm==0.3.2"})) == ["timm==0.3.2"]


def test_an_import_behind_a_feature_test_is_optional(project):
    code = "import tqdm\nif is_wandb_available():\n    import wandb\nif util.find_spec('timm'):\n    import timm"
    assert needs(project.write({"train.py": code})) == ["tqdm"]


def test_the_bounds_that_openmmlab_asserts(project):
    files = {"mmseg/__init__.py": "import mmcv\nMMCV_MIN = '1.1.4'\nMMCV_MAX = '1.3.0'"}
    assert str(Project(project.write(files)).hint("mmcv")) == "mmcv<=1.3.0,>=1.1.4"


def test_the_readme_names_the_main_script(project):
    readme = "## Data\npython make_data.py\n## Training\n```\ntorchrun --nnodes 1 \\\n tools/fit.py --fast\n```"
    files = {"README.md": readme, "make_data.py": "", "main.py": "", "tools/fit.py": ""}
    assert Project(project.write(files)).script == "tools/fit.py"
