import pytest


def test_a_patch_waits_for_its_target_and_then_applies_silently(site):
    done = site.run("""
        assert (state("none"), state("numbers")) == ("waiting", "disabled")
        import widgets
        assert state("none") == "applied"
        assert (widgets.size(None), widgets.size("ab"), widgets.Box().fits(None)) == (0, 2, True)
        assert widgets.Box.of(None) == (widgets.Box, 0) and widgets.Box().of("a") == (widgets.Box, 1)
    """)
    assert done.stdout + done.stderr == ""


def test_a_late_import_applies_at_once_and_names_who_holds_the_original(site):
    done = site.run("assert widgets.size(None) == 0", before="import widgets; from widgets import size")
    assert "too late for module __main__" in done.stderr and "widgets.size" in done.stderr


def test_a_release_outside_the_gate_is_skipped(site):
    site.write("widgets/__init__.py", "__version__ = '1.9+vendor'")
    site.run("import widgets; assert state('none') == 'skipped' and not hasattr(widgets.size, '__wrapped__')")


def test_a_malformed_call_gets_the_librarys_own_error(site):
    done = site.run("import widgets; widgets.size(1, 2)", check=False)
    assert done.stderr.endswith("size() takes 1 positional argument but 2 were given\n")


@pytest.mark.parametrize("order", [("none", "numbers"), ("numbers", "none")])
def test_two_patches_on_one_function_come_off_in_any_order(site, order):
    site.run(
        f"""
        import sys
        compatshim.enable("widgets.*")
        from widgets.legacy import SMALLEST
        assert (widgets.size(None), widgets.size(4), widgets.LARGEST, SMALLEST) == (0, 4, 9, 1)
        compatshim.disable("widgets.{order[0]}")
        assert widgets.size({4 if order[0] == "none" else None}) in (0, 4)
        compatshim.disable("widgets.{order[1]}")
        assert (vars(widgets), vars(widgets.Box)) == before and "widgets.legacy" not in sys.modules
        """,
        before="import widgets; before = dict(vars(widgets)), dict(vars(widgets.Box))",
    )


def test_a_captured_wrapper_follows_disable_and_enable(site):
    site.run("""
        from widgets import size
        with compatshim.disabled("widgets.*"):
            try:
                size(None)
            except TypeError:
                pass
            else:
                raise AssertionError("still patched")
        assert size(None) == 0
    """)


def test_undo_leaves_other_tools_wrappers_in_place(site):
    site.run(
        """
        import wrapt
        widgets.size = theirs = wrapt.FunctionWrapper(widgets.size, lambda size, _, args, __: size(*args) + 100)
        assert widgets.size(None) == 110
        for _ in range(3):
            compatshim.disable("widgets.none")
            assert widgets.size is theirs and widgets.size("a") == 111
            compatshim.enable("widgets.none")
            assert widgets.size(None) == 110
        """,
        before="import widgets; widgets.size = (lambda size: lambda widget: size(widget) + 10)(widgets.size)",
    )


BREAKS_HALFWAY = """
    def halfway(changes, widgets):
        changes.supply(widgets, "EARLY", 1)
        changes.wrap(widgets, "gone_in_this_release", when=bool, fix=print)

    PATCHES.append(patch("halfway", halfway))
"""


def test_a_patch_that_fails_is_rolled_back_and_reported_once_even_under_w_error(site):
    site.write("widget_fixes.py", BREAKS_HALFWAY)
    done = site.run(
        """
        import importlib, widgets
        importlib.reload(widgets)
        assert (state("halfway"), state("none")) == ("failed", "applied") and not hasattr(widgets, "EARLY")
        """,
        "-W",
        "error",
    )
    assert done.stderr.count("widgets.halfway could not be applied") == 1 and "gone_in_this_release" in done.stderr


def test_strict_raises_instead(site):
    site.write("widget_fixes.py", BREAKS_HALFWAY)
    assert "PatchError: widgets.halfway" in site.run("import widgets", check=False, COMPATSHIM_STRICT="1").stderr
    site.run("import widgets", COMPATSHIM_STRICT="0")


def test_a_step_that_fails_later_rolls_the_whole_patch_back(site):
    site.write("widgets/extra.py", "")
    site.write(
        "widget_fixes.py",
        """
        def later(changes, widgets):
            changes.supply(widgets, "EARLY", 1)
            changes.after_import("widgets.extra", lambda extra: extra.absent)

        PATCHES.append(patch("later", later))
        """,
    )
    site.run("""
        import widgets
        assert state("later") == "applied"
        import widgets.extra
        assert state("later") == "failed" and not hasattr(widgets, "EARLY")
    """)


def test_toggling_while_other_threads_call_never_breaks_a_healthy_call(site):
    site.run("""
        import sys, widgets
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-5)

        def toggle():
            for _ in range(150):
                compatshim.enable("widgets.*")
                with compatshim.disabled("widgets.none"):
                    compatshim.disable("widgets.numbers")

        with ThreadPoolExecutor(4) as pool:
            togglers = [pool.submit(toggle) for _ in range(2)]
            callers = [pool.submit(lambda: {widgets.size("ab") for _ in range(30000)}) for _ in range(2)]
        assert [it.result() for it in togglers + callers] == [None, None, {2}, {2}]
        assert widgets.size(None) == 0
        compatshim.disable("widgets.*")
        assert not hasattr(widgets.size, "__wrapped__") and "__getattr__" not in vars(widgets)
    """)


def test_the_log_gives_each_decision(site):
    assert "compatshim: widgets.none applied: widgets 2.0" in site.run("import widgets", COMPATSHIM_LOG=" Info").stderr
    assert site.run("import logging; logging.basicConfig(level=0); import widgets").stderr == ""
