"""The extensions build against what users have."""

import re
from pathlib import Path

import scipy.linalg
from Cython.Compiler.Main import compile as translate

ROOT = Path(__file__).parents[1]


def test_the_blas_backend_builds_on_a_scipy_with_64_bit_integers(tmp_path):
    declarations = (Path(scipy.linalg.__file__).parent / "cython_blas.pxd").read_text()
    wanted = re.findall(
        r"^ctypedef float s$|^cdef \w+ (?:saxpy|sdot)\(.*", declarations, re.MULTILINE
    )
    wide = re.sub(r"\bint \*", "blas_int *", "\n".join(["ctypedef long long blas_int", *wanted]))
    (mock := tmp_path / "scipy/linalg").mkdir(parents=True)
    for package in mock, mock.parent:
        (package / "__init__.pxd").touch()
    (mock / "cython_blas.pxd").write_text(wide)
    result = translate(
        str(ROOT / "fastw2v/kernel/_blas.pyx"),
        include_path=[str(tmp_path), str(ROOT)],
        output_file=str(tmp_path / "blas.c"),
    )
    assert result.num_errors == 0
    assert re.search(r"typedef PY_LONG_LONG \w+blas_int", (tmp_path / "blas.c").read_text())
