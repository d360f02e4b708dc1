from typing import Any, Callable

def healthy_path(
    layer: Any, otherwise: Callable[..., Any], has_override: Callable[[Any], bool] | None, after_failure: bool, /
) -> Callable[..., Any]: ...
