"""Calls examples/classifier.json, compiled ahead of time, with nothing but ctypes. Takes the library's path."""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.classifier_error.restype = ctypes.c_char_p

points = (ctypes.c_float * 6)(1, 2, 3, 4, -1, 0.5)
weights = (ctypes.c_float * 4)(2, -1, 0.5, 1)
scores = (ctypes.c_float * 6)()
if library.classifier_run(points, weights, scores) != 0:
    sys.exit(f"error: {library.classifier_error().decode()}")
for point in range(3):
    print(f"{scores[2 * point]:g} {scores[2 * point + 1]:g}")
