from compatshim import Patch
from compatshim.kit import beside

#: The last releases with the option refused any other value.
NEVER = property(lambda state: False)


def reproduce() -> None:
    from bitsandbytes.nn import Linear8bitLt

    assert Linear8bitLt(2, 2, memory_efficient_backward=False).state.memory_efficient_backward is False


PATCH = Patch(
    "bitsandbytes.old_option",
    fault="8-bit layers have lost `memory_efficient_backward`, which old releases of peft read and pass on.",
    fix="Reads it as False, and ignores it as an argument.",
    remedy="Use a peft of 2025 or later.",
    link="https://github.com/bitsandbytes-foundation/bitsandbytes/releases/tag/0.45.0",
    releases=">=0.45",
    rows=beside(__file__),
    reproducer=reproduce,
)
