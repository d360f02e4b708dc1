"""What libraries ask of pkg_resources, about distributions that this program makes in the working folder."""
# ruff: noqa: B023, E501, F401

import importlib
import os
import sys
from pathlib import Path

from results import finish, note

FILES = {
    "Old_Lib-1.2.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: Old-Lib\nVersion: 1.2.0\nProvides-Extra: gpu\n"
    'Requires-Dist: base.kit (>=2)\nRequires-Dist: absent ; extra == "gpu"\nRequires-Dist: old ; python_version < "3"\n',
    "Old_Lib-1.2.0.dist-info/entry_points.txt": "[old.plugins]\nfirst = old_lib:Tool.name\nwhole=old_lib\n",
    "base.kit-2.0rc1-py3.8.egg-info/PKG-INFO": "Metadata-Version: 1.1\nName: base.kit\nVersion: 2.1rc1\n",
    "picky-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: picky\nVersion: 1\nRequires-Dist: old-lib<1\n",
    "old_lib/__init__.py": "class Tool:\n    name = 'hammer'\n",
    "old_lib/data/vocab.txt": "a b",
    "space/__init__.py": "__import__('pkg_resources').declare_namespace(__name__)",
    "more/space/__init__.py": "__import__('pkg_resources').declare_namespace(__name__)",
    "more/space/part.py": "VALUE = 3",
}
for name, text in FILES.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
sys.path[:0] = [os.getcwd(), os.path.abspath("more")]
importlib.invalidate_caches()

import pkg_resources as p  # noqa: E402
from pkg_resources._vendor.packaging.version import parse  # noqa: E402
from pkg_resources.extern import packaging  # noqa: E402


def refuses(error, requirement):
    try:
        return not p.require(requirement)
    except error:
        return True


lib = p.get_distribution("old-lib")
for expression in (
    "lib.project_name, lib.key, lib.version, str(lib.parsed_version), str(lib), os.path.relpath(lib.location); "
    "p.get_distribution('OLD_LIB>=1').key; p.get_distribution('base.kit').version; p.get_distribution('absent'); "
    "p.get_distribution('old-lib>2'); p.require('old-lib[gpu]'); [it.key for it in p.require(['old-lib'])]; "
    "refuses(p.VersionConflict, 'picky'); p.require('absent ;python_version < \"3\"'); "
    "p.working_set.by_key['old-lib'].version; 'picky' in [it.key for it in p.working_set]; "
    "[it.name for it in p.iter_entry_points('old.plugins')]; "
    "[it.load() for it in p.iter_entry_points('old.plugins', 'first')]; "
    "[(it.name, it.key, sorted(it.specs), sorted(it.extras), str(it)) for it in p.parse_requirements("
    "['# note\\n\\nPy_YAML[a]>=5.3.1 # why', 'torch>=1.7, \\\\\\n !=1.12'])]; list(p.parse_requirements('-r more.txt')); "
    "p.parse_version('1.10.0+cu111') > p.parse_version('1.9'), parse('1.9rc1').pre; p.parse_version('banana'); "
    "packaging.version.parse('1.0') == p.packaging.version.Version('1'); "
    "os.path.relpath(p.resource_filename('old_lib', 'data/vocab.txt')); p.resource_listdir('old_lib', 'data'); "
    "p.resource_string('old_lib', 'data/vocab.txt'), p.resource_stream('old_lib', 'data/vocab.txt').read(); "
    "p.resource_exists('old_lib', 'none'), p.resource_isdir('old_lib', 'data'); p.resource_string('old_lib', 'none'); "
    "os.path.relpath(p.resource_filename(p.Requirement.parse('old-lib'), 'old_lib/data')); "
    "importlib.import_module('space.part').VALUE"
).split("; "):
    note(expression, lambda: eval(expression))
finish()
