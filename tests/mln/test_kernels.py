import subprocess
import sys

import numpy as np
import pytest

from mln.kernels import kernel

PROGRAM = """
import pathlib, sys
import numpy as np
from mln import kernels

kernels._cache_folders = lambda: [pathlib.Path("/dev/null/unwritable"), pathlib.Path(sys.argv[1])]
FACTOR = int(sys.argv[2])

def scaled(value):
    return FACTOR * value

@kernels.kernel
def first_scaled(values):
    return scaled(values[0])

print(first_scaled(np.array([7])), "compiled" if "numba" in sys.modules else "cached")
"""


def test_the_cache_spares_numba_and_notices_changes_and_damage(tmp_path):
    def run(factor):
        return subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path, factor], text=True).strip()

    assert [run("2"), run("2")] == ["14 compiled", "14 cached"]
    (cached,) = tmp_path.iterdir()
    assert run("3") == "21 compiled"
    cached.write_bytes(cached.read_bytes()[:200])
    assert run("2") == "14 compiled"


def test_a_strided_array_is_refused():
    with pytest.raises(TypeError, match="contiguous"):
        kernel(lambda values: 0)(np.arange(4)[::2])
