import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from affectlib.datasets.tables import read_table, reader
from affectlib.datasets.tables.writer import write_arff
from affectlib.errors import DataError

ARFF = "@RELATION x\n% a comment\n{}\n@attribute time numeric\n@attribute 'a' REAL\n{}\n@data\n\n"


def read(text, /, **options):
    return read_table(io.BytesIO(text.encode()), name="f.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        "time,a\n0,1.5\n0.04,-2\n",
        "\ufefftime,a\r\n0,1.5\r\n0.04,-2",
        "time,a\r0,1.5\r0.04,-2\r",
        "time;a \n0;1,5\n0,04;-2\n",
        'time,a\n0,"1,5"\n"0,04",-2\n',
        "time\ta\n0\t1.5\n0.04\t-2\n",
        "time, a\n0, 1.5\n0.04, -2\n",
        "sep=;\nMy ratings, v2;\n\ntime;a\n;\n0;1.5\n\n0.04;-2\n;\n",
        '"time","a",\n0,1.5,\n0.04,-2,\n',
        "time,a\n0,1.5\n0.04,-2,,\n",
        ",time,a\n0,0,1.5\n1,0.04,-2\n",
        "time a\n0 1.5\n0.04 -2\n",
        "  time      a\n     0    1,5\n  0,04     -2\n",
        "time,a\n%%%%%%,%%%%%%\n0,1.5\n0.04,-2\n",
        ARFF.format("", "").rstrip() + " 0,1.5\n0.04,-2\n",
        ARFF.format("", "@attribute kind 0,1, 2").replace("REAL", "integer [-2, 2]")
        + "0,1.5,?\n0.04,-2,1\n",
        ARFF.format(r"@attribute 'Ann\'s' string", "") + "'a\\', \"b',0,1.5\n'c',0.04,-2\n",
        "# time,a\n0,1.5\n4e-2,-2\n",
        ARFF.format("", "") + "0,1.5,\n% halfway\n0.04,-2,\n",
        ARFF.format("@attribute name string", "@attribute class unknown")
        + "'a, b',0,1.5,?\n'a, b',0.04,-2,?\n",
        ARFF.format("@attribute 'my id' unknown", "@attribute kind {x, y}")
        + "unknown,0,1.5,x\nunknown,0.04,-2,y\n",
        ARFF.format("", "").replace("REAL", "unknown") + "0,1.5\n0.04,-2\n",
    ],
)
def test_files_as_people_save_them_give_the_clean_table(text):
    table = read(text)
    assert list(table.columns) == ["time", "a"]
    assert table.to_numpy().tolist() == [[0, 1.5], [0.04, -2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("time,a\n", "no numbers"),
        ("0,1\n1,2\n", "column names"),
        ("time,a\n0,1\n\n1,high\n", "line 4: 'high' in column 'a'"),
        ("time,a,b\n0,1,2\n1,2,3\n2,3\n", "line 4: 2 values, but 3"),
        ("time,a\n0,1\n1,2\n2,3,5\n", "line 4: 3 values, but 2"),
        ("time\ta\n0\t1,234\n", "'1,234'"),
        ("time;a\n0,5;1.234\n", "'1.234'"),
        (ARFF.format("", ""), "no rows"),
        (ARFF.format("", "") + "{0 1}\n", "sparse"),
        (ARFF.format("@attribute", "") + "0,1\n", "line 3"),
    ],
)
def test_faults_name_the_file_and_the_cause(text, cause):
    with pytest.raises(DataError, match=f"f.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_accents_survive_the_encodings_that_spreadsheets_save(encoding):
    names = ["Zoë", "José", "Åke", "O’Neil"]
    data = "\r\n".join(["id\tspeaker", *(f"1\t{name}" for name in names)]).encode(encoding)
    assert read_table(io.BytesIO(data), text=True)["speaker"].tolist() == names


def test_binary_files_and_unclosed_quotes_are_refused():
    with pytest.raises(DataError, match="not a text file"):
        read("PK\3\4\0\0")
    with pytest.raises(DataError, match="well-formed"):
        read('id,speaker\na,"Ann\nb,Bo\n', text=True)


@pytest.mark.parametrize(
    "text",
    [
        '"time" "a"\n"1" 0 1.5\n"2" 0.04 -2\n',
        "My ratings\ntime a\n0 1.5\n0.04 -2\n",
        "Time,09:00\ntime,a\n0,1.5\n0.04,-2\n",
    ],
)
def test_a_key_finds_the_row_of_names(text):
    assert read(text, key=["time"]).to_dict("list") == {"time": [0, 0.04], "a": [1.5, -2]}


def test_a_decimal_comma_far_down_is_found():
    assert read("time;a\n" + "1;0\n" * 99 + "2;0,5\n")["a"].iloc[-1] == 0.5


def test_text_keeps_quotes_and_missing_words():
    table = read('who\tsaid\nA\t"NA\n\nB\n', text=True, quoted=False)
    assert table.to_numpy().tolist() == [["A", '"NA'], ["B", ""]]


def test_a_zip_member_with_its_own_missing_marker(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("x.txt", "a, b\n1, -1.#IND\n2, -Inf\n")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive, archive.open("x.txt") as file:
        table = read_table(file, missing=["-1.#IND"])
    np.testing.assert_array_equal(table, [[1, np.nan], [2, -np.inf]])


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="20,000 columns"):
        read("a," * 20_001 + "\n" + "1," * 20_001)
    monkeypatch.setattr(reader, "MAX_BYTES", 5)
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    with pytest.raises(DataError, match="larger than the limit"):
        read_table(tmp_path / "a.csv")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    arrays(float, (4, 3), elements=st.floats(allow_nan=False)),
    st.sampled_from([",", ";", "\t", ", "]),
    st.booleans(),
)
def test_fast_and_row_by_row_parsers_are_exact(values, delimiter, untidy):
    lines = [delimiter.join(row) for row in ["abc", *(map(repr, row) for row in values.tolist())]]
    text = "\n".join([*lines, delimiter * untidy])
    np.testing.assert_array_equal(read(text), values)


def test_written_arff_is_read_alike_by_liac_arff(tmp_path):
    arff = pytest.importorskip("arff")
    values = np.random.default_rng(0).normal(size=(20, 2))
    values[3, 1] = np.nan
    write_arff(tmp_path / "a.arff", "x", ["t", "v"], values, instance="dev_1")
    peer = arff.loads((tmp_path / "a.arff").read_text())["data"]
    np.testing.assert_array_equal(np.array([row[1:] for row in peer], dtype=float), values)
    np.testing.assert_array_equal(read_table(tmp_path / "a.arff"), values)
