"""What the commands know about pyyaml, beside its patches."""

from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "yaml_objects",
        fault="The YAML file builds Python objects, which PyYAML's default loader has refused since 5.4.",
        why="Building them runs whatever the file says.",
        remedy="If you trust the file, pass `Loader=yaml.UnsafeLoader`.",
        symptoms=(r"could not determine a constructor for the tag 'tag:yaml\.org,2002:python/",),
    ),
)

FACTS = Facts(
    "pyyaml",
    nicknames=("yaml",),
    unmended=_UNMENDED,
)
