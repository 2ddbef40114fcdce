"""Build every Cython module. The project's metadata is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# FASTW2V_DEBUG=1 turns on Cython's bounds checks, AddressSanitizer and UBSan.
DEBUG = os.environ.get("FASTW2V_DEBUG") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if DEBUG else []
OPTIMISATION = ["-O1", "-g1", "-fno-wrapv"] if DEBUG else ["-O3", "-g0"]
# Never -march=native or -ffast-math: a wheel must run on any CPU, and must leave the
# process's floating-point mode alone.
COMPILE_FLAGS = [] if sys.platform == "win32" else [*OPTIMISATION, "-ffp-contract=fast"]

# Cython's support for memoryviews is compiled once, and not into every module.
SHARED_MODULE = "fastw2v._cython_shared"
C_SOURCES = {"fastw2v.kernel._simd": sorted(map(str, Path("csrc").glob("simd*.c")))}


def extension(source: Path) -> Extension:
    """Describe the module that one .pyx file builds."""
    name = ".".join(source.with_suffix("").parts)
    return Extension(
        name,
        [str(source), *C_SOURCES.get(name, [])],
        include_dirs=["csrc"],
        depends=sorted(map(str, Path("csrc").glob("*.h"))),
        extra_compile_args=COMPILE_FLAGS + SANITIZERS,
        extra_link_args=SANITIZERS,
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("fastw2v").rglob("*.pyx"))]
        + [Extension(SHARED_MODULE, [], extra_compile_args=COMPILE_FLAGS)],
        shared_utility_qualified_name=SHARED_MODULE,
        build_dir="build/cython-debug" if DEBUG else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": DEBUG,
            "initializedcheck": DEBUG,
            "wraparound": False,
            "cdivision": True,
            "show_performance_hints": False,
        },
    ),
    options={"build_ext": {"parallel": os.process_cpu_count()}},
)
