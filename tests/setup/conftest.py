"""A package index on loopback with small made-up packages, so that the real uv builds real environments quickly."""

import http.server
import io
import json
import sys
import sysconfig
import tarfile
import threading
import zipfile
from importlib import metadata

import pytest
from support import run

PLATFORM = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")


def wheel(name, version, files, requires=(), tag="py3-none-any"):
    info = f"{name}-{version}.dist-info"
    requires = "".join(f"Requires-Dist: {it}\n" for it in requires)
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return f"{name}-{version}-{tag}.whl", data.getvalue()


def package(name, version, code="", **options):
    return wheel(name, version, {f"{name}.py": f"__version__ = '{version}'\n{code}"}, **options)


def unbuildable(name, version):
    files = {
        "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": "raise OSError('no compiler for this')",
    }
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return f"{name}-{version}.tar.gz", data.getvalue()


def installed(name):
    found = metadata.distribution(name)
    files = {str(file): file.read_binary() for file in found.files if file.suffix == ".py"}
    return wheel(name, found.version, files)


def releases():
    return [
        ("2019-01-01", installed("wrapt")),
        ("2019-01-01", installed("packaging")),
        ("2019-06-01", package("einops", "0.1")),
        ("2020-02-01", package("einops", "0.2", requires=["helper", "fast<2"])),
        ("2023-01-01", package("einops", "0.6")),
        ("2019-01-01", package("helper", "1.0")),
        ("2023-01-01", package("helper", "2.0")),
        ("2019-01-01", package("fast", "1.0", tag="cp27-cp27m-win32")),
        ("2024-01-01", package("fast", "2.0", tag=PLATFORM)),
        ("2019-01-01", unbuildable("stale", "1.0")),
        ("2021-01-01", package("stale", "1.1")),
        ("2023-01-01", package("stale", "2.0")),
        ("2019-01-01", package("brittle", "1.0", "from os import gone")),
        ("2021-01-01", package("brittle", "1.1", "import termcolor")),
        ("2023-01-01", package("brittle", "2.0")),
        ("2019-01-01", package("termcolor", "1.1.0")),
        ("2021-09-01", unbuildable("gym", "0.21.0")),
        ("2022-03-01", package("gym", "0.23.1")),
        ("2024-01-01", package("scikit_learn", "1.4", tag=PLATFORM)),
        ("2019-01-01", package("ancient", "1.0", tag=PLATFORM.replace("py3-none", "cp37-cp37m"))),
        ("2024-09-01", package("late", "1.5", tag=PLATFORM)),
        ("2025-09-01", package("late", "3.0", tag=PLATFORM)),
        ("2022-09-01", package("protobuf", "3.20.3")),
        ("2024-05-01", package("protobuf", "5.27")),
        ("2024-01-01", wheel("rdkit", "1", {"rdkit/__init__.py": "", "rdkit/tools.py": "1 / 0"}, tag=PLATFORM)),
        ("2025-09-01", wheel("rdkit", "2", {"rdkit/__init__.py": "", "rdkit/tools.py": ""}, tag=PLATFORM)),
        ("2023-09-01", package("pygame", "2.5", tag=PLATFORM)),
        ("2024-05-20", package("patched", "1.5.0", tag=PLATFORM)),
        ("2024-07-01", package("patched", "1.5.1", tag=PLATFORM)),
        ("2024-12-01", package("patched", "1.6.0", tag=PLATFORM)),
        ("2019-01-01", package("sharing", "1.0", requires=["helper"], tag=PLATFORM)),
        ("2019-01-01", package("lax", "1.0", requires=["helper (>=1.0.*)"])),
        ("2019-01-01", package("outer", "1.0", "import brittle", requires=["brittle"])),
        ("2021-01-01", package("outer", "2.0", "import brittle", requires=["brittle"])),
        ("2019-01-01", package("hopeless", "1.0", "1 / 0")),
        ("2021-01-01", package("hopeless", "2.0", "1 / 0")),
        ("2022-06-01", package("reader", "1.0", requires=["helper"])),
        ("2019-01-01", package("mystery", "1.0")),
        ("2019-01-01", package("apex", "0.9")),
        ("2019-01-01", package("compatshim", "99")),
    ]


class Index(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").rpartition("/")[2]
        self.server.asked.append(name)
        if self.path.startswith("/private"):
            return self.send_error(401)
        files = [
            {"filename": file, "url": f"/files/{file}", "hashes": {}, "upload-time": f"{day}T12:00:00Z"}
            if not self.path.startswith("/undated")
            else {"filename": file, "url": f"/files/{file}", "hashes": {}}
            for day, (file, _) in self.server.releases
            if file.startswith(name.replace("-", "_") + "-")
        ]
        listing = json.dumps({"meta": {"api-version": "1.1"}, "name": name, "files": files}).encode() if files else b""
        body = dict(release for _, release in self.server.releases).get(name, listing)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Index)
    server.releases, server.asked = releases(), []
    server.variables = {
        "UV_DEFAULT_INDEX": f"http://127.0.0.1:{server.server_port}/simple",
        "UV_CACHE_DIR": tmp_path_factory.mktemp("cache"),
        "UV_NO_CONFIG": 1,
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.path

    def names(self):
        return sorted(file.name for file in self.path.iterdir() if file.name != "__pycache__")


@pytest.fixture
def project(tmp_path):
    return Folder(tmp_path / "old project")


@pytest.fixture
def setup(index, project):
    def start(*words, status=0, **variables):
        command = sys.executable, "-m", "compatshim", "setup", project.path, *words
        done = run(*command, check=False, **{**index.variables, **variables})
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in words else " ".join((done.stdout + done.stderr).split())

    return start
