import subprocess
import sys

import pytest
from filelock import FileLock, Timeout

from hermes_nlp import kernel_cache
from hermes_nlp.compile_lock import taking_turns, wait_for_turn


def test_a_stamp_changes_with_what_a_module_imports_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "text").mkdir()
    (tmp_path / "top.py").write_text("from hermes_nlp.text import (\n    middle,\n)\n")
    (tmp_path / "text" / "middle.py").write_text("from hermes_nlp.leaf import LIMIT\n")

    def stamp_with(leaf, other):
        (tmp_path / "leaf.py").write_text(leaf)
        (tmp_path / "other.py").write_text(other)
        kernel_cache.stamp.cache_clear()
        kernel_cache._read.cache_clear()
        return kernel_cache.stamp(tmp_path / "top.py")

    assert stamp_with("LIMIT = 1", "a") == stamp_with("LIMIT = 1", "b") != stamp_with("LIMIT = 2", "a")


KERNELS = """
import numpy as np
from hermes_nlp.kernels import allocating_step, kernel

@allocating_step
def ones(size):
    return np.ones(size)

@kernel
def inner(size):
    return ones(size)

@kernel
def outer(size):
    return len(inner(size))
"""


def test_a_kernel_is_loaded_by_the_next_process_and_another_can_be_compiled_against_it(tmp_path):
    def run(statement):
        command = [sys.executable, "-c", f"from some_kernels import *; {statement}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.strip()

    (tmp_path / "some_kernels.py").write_text(KERNELS)
    assert run("print(inner(2))") == "[1. 1.]"
    assert run("print(inner(2), outer(3), inner.stats.cache_hits.total())") == "[1. 1.] 3 1"


def test_whoever_compiles_keeps_the_others_waiting_until_the_block_ends(tmp_path):
    other = FileLock(tmp_path / "compiling.lock", blocking=False)
    assert not wait_for_turn(tmp_path)
    with taking_turns():
        assert [wait_for_turn(tmp_path), wait_for_turn(tmp_path)] == [True, False]
        with pytest.raises(Timeout):
            other.acquire()
    with other:
        assert other.is_locked
