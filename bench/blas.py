"""Importing this lets OpenBLAS choose its own kernel, here and in every child process.

Some machines pin an older kernel in the environment. That slows gensim, which trains through BLAS,
and so flatters fastw2v. OpenBLAS reads the variables once, when NumPy is imported.
"""

import os
import sys

PINS = [name for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if name in os.environ]

if PINS and "numpy" in sys.modules:
    raise RuntimeError(f"NumPy was imported before the benchmarks: unset {' and '.join(PINS)}")
for name in PINS:
    del os.environ[name]
