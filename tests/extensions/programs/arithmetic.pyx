import numpy as np
cimport numpy as np


def results(int a, int b, x, np.ndarray[np.int_t, ndim=1] numbers):
    cdef np.long_t total = numbers[0] + numbers[1]
    return [a / b, x / b, total / b, a ** b, b ** -b, a / 2.0, np.zeros(1, np.float).dtype.name]
