"""What Python 3.8 had and later releases lack. It writes files in the working folder."""
# ruff: noqa: B023, E501, F401

import base64
import collections
import configparser
import fractions
import imghdr
import imp
import inspect
import io
import os
import pipes
import random
import sys
import threading
import unittest
from distutils import dir_util, file_util, spawn, util
from distutils.version import LooseVersion, StrictVersion
from pathlib import Path

from results import finish, note

Path("code/package").mkdir(parents=True)
Path("code/package/__init__.py").write_text("NAME = __name__")
Path("code/config.txt").write_text("RATE = 0.1")
Path("code/model.py").write_text("RUNS = globals().get('RUNS', 0) + 1")
Path("code/broken.py").write_text("1 / 0")
sys.dont_write_bytecode = True


def seeded(draw):
    random.seed(3)
    return draw(), random.random()


def settings():
    parser = configparser.SafeConfigParser()
    parser.readfp(io.StringIO("[train]\nrate = 2"))
    return parser.getint("train", "rate")


for expression in (
    "imp.load_source('config', 'code/config.txt').RATE, sys.modules['config'].__file__.endswith('config.txt'); "
    "[imp.load_source('model', 'code/model.py').RUNS for _ in range(2)]; imp.load_source('broken', 'code/broken.py'); "
    "'broken' in sys.modules; imp.find_module('model', ['code'])[1:]; imp.find_module('absent'); "
    "imp.find_module('sys'); imp.load_module('other', *imp.find_module('package', ['code'])).NAME; "
    "imp.load_module('again', *imp.find_module('model', ['code'])).RUNS; imp.new_module('x').__name__; "
    "imp.reload(pipes) is pipes; imp.get_suffixes()[-2:]; "
    "[LooseVersion(it).version for it in ('1.10.0+cu111', '2.0.0a0+git1A', 'v1..2')]; repr(LooseVersion('1.2')); "
    "LooseVersion('1.10') > '1.9', LooseVersion('1.0') == LooseVersion('1.0.0'), '1.2' <= LooseVersion('1.2'); "
    "LooseVersion('1.a') < '1.1'; LooseVersion('1') != '1'; "
    "[str(it) for it in sorted(map(StrictVersion, ['1.1', '1.0.0', '1.1b2', '1.1a3', '1.0.4']))]; "
    "StrictVersion('1.0') == '1.0.0'; StrictVersion('1.8.1+cpu'); "
    "[util.strtobool(it) for it in ('Yes', 'off', '1')]; util.strtobool('maybe'); "
    "spawn.find_executable('model.py', 'none:code'), spawn.find_executable('absent-tool'); "
    "sorted(dir_util.copy_tree('code', 'backup/run')); len(dir_util.copy_tree('code', 'backup/run')); "
    "dir_util.copy_tree('absent', 'x'); dir_util.mkpath('backup/a/b'); file_util.copy_file('code/model.py', 'backup'); "
    "file_util.copy_file('code/model.py', 'backup', update=1); dir_util.remove_tree('backup'), os.listdir(); "
    "[imghdr.what(None, it) for it in (b'\\xff\\xd8\\xff\\xe0\\0\\nJFIF', b'GIF89a', b'P6\\n', b'RIFF1234WEBP', b'')]; "
    "imghdr.what(io.BytesIO(b'\\x89PNG\\r\\n\\x1a\\n')), imghdr.what('code/model.py'); pipes.quote('a b'); "
    "[fractions.gcd(*it) for it in ((12, 18), (4, -6), (0, 0), (-3, 0), (1.5, 2.0))]; "
    "base64.decodestring(base64.encodestring(b'ab')); threading.current_thread().isAlive(); settings(); "
    "isinstance({}, collections.Mapping); inspect.getargspec(lambda a, b=1: 0); "
    "unittest.TestCase().assertEquals(1, 2); "
    "seeded(lambda: random.sample({1, 5, 9, 7}, 2)); seeded(lambda: random.Random(1).sample({1: 0, 2: 0}.keys(), k=1)); "
    "random.sample({1: 0}, 1); seeded(lambda: random.randint(0, 64 / 2)); seeded(lambda: random.randrange(9.0))"
).split("; "):
    note(expression, lambda: eval(expression))
finish()
