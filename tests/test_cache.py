import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from affectlib.cache import cached


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTLIB_CACHE", str(tmp_path / "cache"))
    return []


@pytest.fixture
def read(calls):
    @cached("numpy")
    def read(path, gain=1):
        calls.append(path)
        time.sleep(0.01)
        return {"values": gain * np.loadtxt(path), "names": np.array(["a", "b"])}

    return read


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source.txt").write_text("1 2")
    return tmp_path / "source.txt"


def test_an_entry_is_reused_until_settings_or_content_change(read, source, calls):
    assert read(source)["values"].tolist() == read(source, gain=1)["values"].tolist() == [1, 2]
    assert len(calls) == 1
    assert read(source, 2)["values"].tolist() == [2, 4]
    before = source.stat()
    source.write_text("3 4")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read(source)["values"].tolist() == [3, 4]


@pytest.mark.parametrize("name", ["0.npy", "index.json"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-3], lambda b: b[:5] + b"x" + b[6:], lambda b: b""]
)
def test_a_damaged_entry_is_computed_again(read, source, calls, tmp_path, name, damage):
    read(source)
    (file,) = tmp_path.rglob(name)
    file.write_bytes(damage(file.read_bytes()))
    assert read(source)["values"].tolist() == [1, 2]
    assert len(calls) == 2


def test_users_of_one_cache_wait_for_each_other(read, source, calls):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(read, [source] * 4))
    assert [result["values"].tolist() for result in results] == [[1, 2]] * 4
    assert len(calls) == 1


def test_large_arrays_are_mapped_and_the_cache_is_ignored_by_git(calls, tmp_path):
    double = cached()(lambda values: {"values": 2 * values})
    double.__wrapped__.__name__ = "double"
    result = double(np.ones(1 << 20))["values"]
    assert isinstance(result, np.memmap)
    assert result.sum() == 1 << 21
    assert (tmp_path / "cache/arrays/.gitignore").read_text() == "*\n"
