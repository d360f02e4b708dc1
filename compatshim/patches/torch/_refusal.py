"""How the readers of inert data turn a file down."""

import pickle


class Refused(pickle.UnpicklingError):
    pass


def require(condition: object, what: str) -> None:
    if not condition:
        raise Refused(what)
