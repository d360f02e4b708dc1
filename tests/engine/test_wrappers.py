"""A wrapper passes for the function that it wraps."""

GREET = """
    def greet(name: str, mark: str = "!", *, loud: bool = False) -> str:
        return (name.upper() if loud else name) + mark
"""


def patched(site, options):
    site.write("widgets/__init__.py", GREET)
    wrap = f"changes.wrap(widgets, 'greet', fix=lambda *_: 'mended', {options})"
    site.write("widget_fixes.py", f"PATCHES.append(patch('greet', lambda changes, widgets: {wrap}))")
    return site


def test_reading_and_writing_reach_the_original(site):
    patched(site, "when=lambda name: name is None").run("""
        import inspect, pickle, types, typing, widgets
        from compatshim.kit import original
        greet = widgets.greet
        assert greet is not original(greet) and greet(None) == "mended" and {original(greet): 1}[greet]
        assert greet.__code__.co_varnames == ("name", "mark", "loud") and typing.get_type_hints(greet)["loud"] is bool
        assert inspect.getsource(greet).startswith("def greet(") and pickle.loads(pickle.dumps(greet)) is greet
        greet.__kwdefaults__["loud"] = True
        greet.__defaults__ = ("?",)
        assert greet("a") == "A?"
        assert types.FunctionType(greet.__code__, greet.__globals__)("b", "", loud=False) == "b"
    """)


def test_an_error_inside_when_shows_only_under_strict(site):
    patched(site, "when=lambda name: name.no_such_attribute")
    assert site.run("import widgets; assert widgets.greet('a') == 'a!'").stderr == ""
    errors = site.run("import widgets; widgets.greet('a')", check=False, COMPATSHIM_STRICT=1).stderr
    assert "PatchError: widgets.greet could not judge a call" in errors and "no_such_attribute" in errors
    site.run("import widgets; widgets.greet('a', '.')", COMPATSHIM_STRICT=1)  # It only does not fit `when`.


def test_after_failure_asks_only_about_calls_that_raise(site):
    done = patched(site, "when=lambda name: print(name) or name is None, after_failure=True").run(
        "import widgets; assert (widgets.greet('a'), widgets.greet(None)) == ('a!', 'mended'); widgets.greet(1)",
        check=False,
    )
    assert done.stdout == "None\n1\n" and done.stderr.splitlines()[-1].startswith("TypeError: unsupported operand")


def test_a_supplied_method_yields_to_whatever_answered_before(site):
    site.write("widget_fixes.py", "PATCHES.append(patch('m', lambda changes, it: changes.supply(it.Box, 'old', 1)))")
    site.run("""
        import widgets
        later_base = type("Both", (widgets.Box, type("Mixin", (), {"old": 2})), {})
        forwarding = type("Forwarding", (widgets.Box,), {"__getattr__": lambda self, name: 3})
        assert (widgets.Box().old, later_base().old, forwarding().old) == (1, 2, 3)
    """)


def test_a_wrapped_callable_object_keeps_its_signature(site):
    patched(site, "when=lambda name: name is None")
    site.write("widgets/__init__.py", "class Greeter:\n    def __call__(self, name, mark='!'): ...\ngreet = Greeter()")
    site.run("""
        import inspect, widgets
        assert widgets.greet(None) == "mended" and str(inspect.signature(widgets.greet)) == "(name, mark='!')"
    """)
