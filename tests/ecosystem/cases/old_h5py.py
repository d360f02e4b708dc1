import h5py
import numpy as np
from running import judged_by


@judged_by("2019")
def value():
    with h5py.highlevel.File("a.h5", "w") as file:
        for name, data in enumerate([np.eye(2), 3, "café", np.array([b"ab"])]):
            file[str(name)] = data
            yield file[str(name)].value
