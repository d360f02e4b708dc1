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


def message(function, *args):
    try:
        function(*args)
    except p.ResolutionError as error:
        return type(error).__name__, str(error).replace(os.getcwd(), "."), str(error.req), error.report()[:7]


lib = p.get_distribution("old-lib")
for expression in (
    "lib.project_name, lib.key, lib.version, str(lib.parsed_version), str(lib), lib.extras, lib.PKG_INFO; "
    "os.path.relpath(lib.location), os.path.relpath(lib.egg_info); lib in lib.as_requirement(); "
    "[it.key for it in lib.requires()]; [it.key for it in lib.requires(['gpu'])]; lib.requires(['tpu']); "
    "lib.has_metadata('METADATA'), lib.has_metadata('RECORD'), list(lib.get_metadata_lines('METADATA'))[1]; "
    "p.get_distribution('OLD_LIB>=1') == lib; p.get_distribution('base.kit').version; p.get_distribution(3); "
    "message(p.get_distribution, 'absent'); message(p.get_distribution, 'old-lib>2'); message(p.require, 'picky'); "
    "message(p.require, 'old-lib[gpu]')[0]; [it.key for it in p.require(['old-lib'])]; "
    "p.require('absent ;python_version < \"3\"'); "
    "p.working_set.by_key['old-lib'].version; sorted(it.key for it in p.WorkingSet(['.'])); "
    "p.working_set.find(p.Requirement.parse('absent')); sorted(it.key for it in p.find_distributions('.')); "
    "[(it.name, it.module_name, it.attrs, it.dist.key, str(it)) for it in p.iter_entry_points('old.plugins')]; "
    "[it.load() for it in p.iter_entry_points('old.plugins', 'first')]; sorted(p.get_entry_map('old-lib')); "
    "p.load_entry_point('old-lib', 'old.plugins', 'whole').__name__; p.load_entry_point('old-lib', 'x', 'y'); "
    "p.EntryPoint.parse('x = old_lib:Tool.name [gpu]').resolve(); p.EntryPoint.parse('x'); "
    "[(it.name, it.key, sorted(it.specs), it.extras, str(it)) for it in p.parse_requirements("
    "['# note\\n\\nPy_YAML[a]>=5.3.1 # why', 'torch>=1.7, \\\\\\n !=1.12'])]; list(p.parse_requirements('-r more.txt')); "
    "'1.3a1' in p.Requirement.parse('x>1'), lib in p.Requirement.parse('old-lib<1'), lib in p.Requirement.parse('x'); "
    "p.Requirement.parse('A>1') == p.Requirement.parse('a >1'), repr(p.Requirement.parse('a==1')); "
    "p.parse_version('1.10.0+cu111') > p.parse_version('1.9'), parse('1.9rc1').pre; p.parse_version('banana'); "
    "packaging.version.parse('1.0') == p.packaging.version.Version('1'); "
    "p.safe_name('a_b c.d'), p.safe_version('1.0-RC1'), p.safe_version('a b'), p.to_filename('a-b'); "
    "os.path.relpath(p.resource_filename('old_lib', 'data/vocab.txt')); p.resource_listdir('old_lib', 'data'); "
    "p.resource_string('old_lib', 'data/vocab.txt'), p.resource_stream('old_lib', 'data/vocab.txt').read(); "
    "p.resource_exists('old_lib', 'none'), p.resource_isdir('old_lib', 'data'); p.resource_string('old_lib', 'none'); "
    "os.path.relpath(p.resource_filename(p.Requirement.parse('old-lib'), 'old_lib/data')); "
    "importlib.import_module('space.part').VALUE"
).split("; "):
    note(expression, lambda: eval(expression))
finish()
