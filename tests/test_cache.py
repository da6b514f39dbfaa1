import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from affectlib.cache import cached, fingerprint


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


@pytest.mark.parametrize("name", ["*.pkl", "*.sum"])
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
    @cached()
    def double(values):
        return {"values": 2 * values, "count": np.array(3), "none": np.empty((0, 2))}

    result, count, none = double(np.ones(1 << 20)).values()
    assert (int(count), none.shape) == (3, (0, 2))
    assert isinstance(result, np.memmap)
    assert result.sum() == 1 << 21
    assert (tmp_path / "cache/arrays/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    "hold", [lambda p: p, lambda p: [{"a": p}], lambda p: partial(open, p), lambda p: {p}]
)
def test_a_path_counts_by_name_and_content_at_any_depth(source, tmp_path, hold):
    before = fingerprint(hold(source))
    (tmp_path / "moved").mkdir()
    moved = source.move_into(tmp_path / "moved")
    assert fingerprint(hold(moved)) == before
    assert fingerprint(hold(moved.copy(moved.with_suffix(".arff")))) != before
    moved.write_text("3 4")
    assert fingerprint(hold(moved)) != before


def test_equal_values_share_a_key_and_different_ones_do_not():
    grid = np.arange(6).reshape(2, 3)
    assert fingerprint([grid, grid]) == fingerprint([grid.copy(), np.asfortranarray(grid)])
    different = [grid, grid.T, grid.ravel(), grid.view(float), grid[:0], 1, 1.0, "1", {1}, [1]]
    different += [Ridge(), Ridge(2), SimpleNamespace(cache_key=1), SimpleNamespace(cache_key=2)]
    assert len(set(map(fingerprint, different))) == len(different)


class Own:
    pass


@pytest.mark.parametrize("own", [Own(), [Ridge(Own())], lambda: 1, partial(Own)])
def test_a_users_own_code_is_run_each_time(calls, own):
    count = cached()(lambda value: calls.append(1) or len(calls))
    assert [count(own), count(own), count.stored(own)] == [1, 2, None]
    assert [count(Ridge()), count(Ridge()), count.stored(Ridge())] == [3, 3, 3]
