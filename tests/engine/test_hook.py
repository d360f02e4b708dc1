from support import python


def test_the_module_keeps_its_real_loader(site):
    site.write("widgets/data.txt", "payload")
    site.write("widgets/__init__.py", "LOADER_DURING_IMPORT = type(__loader__).__name__")
    site.run("""
        import importlib.machinery, importlib.util, pkgutil, sys
        spec = importlib.util.find_spec("widgets")
        assert isinstance(spec.loader, importlib.machinery.SourceFileLoader) and "widgets" not in sys.modules
        import widgets
        assert type(widgets.__spec__.loader).__name__ == widgets.LOADER_DURING_IMPORT == "SourceFileLoader"
        assert pkgutil.get_data("widgets", "data.txt").strip() == b"payload"
    """)


def test_warnings_stay_on_the_users_line(site):
    site.write("widgets/__init__.py", "warnings.warn('at import', stacklevel=2)")
    site.run("""
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            import widgets
            widgets.size("old")
        assert [it.filename for it in caught] == ["<string>"] * 2, [it.filename for it in caught]
    """)


def test_reloads_are_patched_again(site):
    site.write("widgets/parts.py", "def weight(part): return 1")
    site.write("widgets/__init__.py", "from . import parts")
    site.write(
        "widget_fixes.py",
        """
        def parts(changes, widgets):
            changes.wrap(widgets.parts, "weight", when=bool, fix=lambda *_: 2)

        PATCHES.append(patch("parts", parts))
        """,
    )
    site.run("""
        import importlib, sys, widgets
        assert importlib.reload(widgets).size(None) == 0 and importlib.reload(widgets.parts).weight(1) == 2
        del sys.modules["widgets"], sys.modules["widgets.parts"]
        assert importlib.import_module("widgets").size(None) == 0
    """)


def test_a_lazily_loaded_target_is_patched_when_it_runs(site):
    site.run("""
        import importlib.util, sys
        spec = importlib.util.find_spec("widgets")
        spec.loader = importlib.util.LazyLoader(spec.loader)
        widgets = sys.modules["widgets"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(widgets)
        assert state("none") == "waiting" and widgets.size(None) == 0
    """)


def test_a_target_that_fails_halfway_raises_its_own_error_and_can_be_retried(site):
    site.write("widgets/__init__.py", "import os; os.environ['READY']")
    site.run("""
        import os
        try:
            import widgets
        except KeyError:
            assert state("none") == "waiting"
        os.environ["READY"] = "1"
        import widgets
        assert widgets.size(None) == 0
    """)


def test_every_thread_that_imports_the_target_sees_it_patched(site):
    site.write("widgets/__init__.py", "import time; time.sleep(0.1)")
    site.run("""
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(16) as pool:
            assert set(pool.map(lambda _: __import__("widgets").size(None), range(16))) == {0}
    """)


def test_activation_while_another_thread_is_importing_the_target(site):
    site.write("widgets/__init__.py", "import __main__; __main__.started.set(); __main__.activated.wait(30)")
    site.run(
        "assert state('none') == 'waiting'; activated.set(); import widgets; assert widgets.size(None) == 0",
        before="""
            import threading
            started, activated = threading.Event(), threading.Event()
            threading.Thread(target=__import__, args=["widgets"]).start()
            started.wait(30)
        """,
    )


def test_another_tools_hook_that_asks_every_finder_works_beside_ours(site):
    site.run("""
        import wrapt
        seen = []
        wrapt.register_post_import_hook(seen.append, "widgets")
        import widgets
        assert seen == [widgets] and widgets.size(None) == 0
    """)


def test_a_finder_in_front_may_answer_and_each_finder_is_asked_once(site):
    site.run("""
        import importlib.machinery, sys
        asked = []

        class Finder:
            def find_spec(self, name, path=None, target=None):
                asked.append(name)
                return importlib.machinery.PathFinder.find_spec(name, path)

        sys.meta_path.insert(0, mine := Finder())
        import widgets
        assert widgets.size(None) == 0 and asked.count("widgets") == 1 and sys.meta_path[0] is mine
    """)


def test_a_finder_with_only_find_module_has_the_turn_that_python_gives_it(site):
    site.run("""
        import sys
        asked = []
        sys.meta_path.insert(0, type("Old", (), {"find_module": lambda self, name, path=None: asked.append(name)})())
        import widgets
        assert widgets.size(None) == 0 and asked.count("widgets") == (sys.version_info < (3, 12))
    """)


def test_a_zipped_target(site):
    site.run("""
        import os, shutil, sys
        folder = next(it for it in sys.path if os.path.isdir(it + "/widgets"))
        sys.path.insert(0, shutil.make_archive(folder + "/all", "zip", folder, "widgets"))
        import widgets
        assert "all.zip" in widgets.__file__ and widgets.size(None) == 0
    """)


def test_a_submodule_as_the_target_and_a_stand_in_for_a_missing_package(site):
    site.write("widgets/extra.py", "")
    site.write(
        "widget_fixes.py",
        """
        def stand_in(changes, _):
            changes.supply_module("gadgets", lambda: {"COUNT": 2})

        PATCHES.append(patch("extra", lambda changes, it: changes.supply(it, "OLD", 1), target="widgets.extra"))
        PATCHES.append(patch("gadgets", stand_in, target="gadgets", if_missing=True))
        """,
    )
    site.run("""
        import widgets
        assert state("extra") == state("gadgets") == "waiting"
        import gadgets, widgets.extra
        assert (widgets.extra.OLD, gadgets.COUNT, state("gadgets")) == (1, 2, "applied")
    """)


def test_a_plugin_is_read_at_start_up(site):
    python("import widgets; assert widgets.size(None) == 0", COMPATSHIM=1, PYTHONPATH=site.folder)
