import io

import yaml
from running import judged_by


@judged_by("2022")
def without_a_loader():
    yield repr(yaml.load("size: !!python/tuple [2, 3]\nlr: 1e-3\nbase: &a {x: 1}\nmore: {<<: *a}"))
    yield yaml.load(stream=io.StringIO("é: 1")), yaml.load(b"\xef\xbb\xbfa: 1\r\n"), list(yaml.load_all("1\n---\n2"))
    yaml.add_constructor("!twice", lambda loader, node: 2 * node.value)
    yield yaml.load("!twice ab")


@judged_by("2022")
def tags_that_would_run_code():
    for tag in "object/apply:os.getcwd []", "object/apply:dict []", "module:this ''", "name:this.s ''":
        try:
            yield yaml.load("!!python/" + tag)
        except yaml.YAMLError as error:
            yield type(error).__name__
