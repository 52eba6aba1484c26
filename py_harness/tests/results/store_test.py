import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opgauge.errors import UsageError
from opgauge.results.store import read_results, write_results
from sample_results import case, finding, results


@settings(derandomize=True, max_examples=50, database=None, deadline=None)
@given(text=st.text(), error=st.floats(0, allow_infinity=False), count=st.integers(1, 2**64 - 1))
def test_round_trip(tmp_path_factory, text, error, count):
    path = tmp_path_factory.getbasetemp() / "round_trip.json"
    wrong = finding(count=count, inputs=[text], ulp=error, message=text)
    written = results(case("exp/float32/array", wrong, max_ulp=error), case(), device=text)
    write_results(written, path)
    assert read_results(path) == written


def test_file_is_strict_json_even_with_an_infinite_error(tmp_path):
    write_results(results(case(max_ulp=float("inf"))), tmp_path / "r.json")
    document = json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    assert document["cases"][0]["max_ulp"] is None


def test_only_the_contract_s_fields_are_needed_and_later_ones_are_ignored(tmp_path):
    text = """{"format": 1, "added_later": 1,
     "environment": {"engine": "jax", "backend": "cpu", "device": "d", "versions": {"jax": "1"}, "seed": 0},
     "cases": [{"id": "sqrt/complex64/array", "op": "sqrt", "dtype": "complex64", "form": "array",
       "status": "known", "values": 4096, "max_ulp": 1.3, "findings": [{"family": "branch_cut",
       "kind": "value", "count": 12, "inputs": ["-4-0j"], "got": "2j", "want": "-2j"}]}]}"""
    (tmp_path / "r.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_results(tmp_path / "r.json").cases[0].findings[0].want == "-2j"


@pytest.mark.parametrize("own", ["jax", "numpy", "tensorflow"])
def test_sorting_the_keys_keeps_the_engine_s_version(tmp_path, own):
    path = tmp_path / "r.json"
    write_results(results(versions={"numpy": "1", "gmpy2": "2"} | {own: "3"}), path)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=2))
    assert read_results(path).environment.engine_version == "3"


def test_every_truncation_is_refused(tmp_path):
    path = tmp_path / "r.json"
    write_results(results(case("exp/float32/array", finding())), path)
    whole = path.read_bytes().rstrip()
    for length in range(1, len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(UsageError, match=r"r\.json is cut short"):
            read_results(path)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is empty"),
        (b"format = 1\n", "is not an opgauge results file"),
        (b"[1, 2]", "is not an opgauge results file"),
        (b'{"name": "package"}', "is not an opgauge results file"),
        (b'{"format": 1, "cases": []}', "missing required field `environment`"),
        (b'{"format": 2, "cases": {}}', "has format 2.*upgrade opgauge"),
        (b"\x89PNG", "not UTF-8"),
        ('{"format": 1}'.encode("utf-16"), "it is UTF-16"),
        pytest.param(b'{"a": ' + b"[" * 10**7, "nested too deeply", id="deep"),
    ],
)
def test_other_files_are_refused(tmp_path, content, complaint):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(UsageError, match=complaint):
        read_results(tmp_path / "r.json")


def test_missing_file_and_repeated_case_are_refused(tmp_path):
    with pytest.raises(UsageError, match=r"cannot read .*r\.json: No such file"):
        read_results(tmp_path / "r.json")
    write_results(results(case(), case()), tmp_path / "r.json")
    with pytest.raises(UsageError, match="sqrt/float32/array 2 times"):
        read_results(tmp_path / "r.json")


def test_a_reader_of_the_old_file_is_not_disturbed_and_no_draft_stays(tmp_path):
    path = tmp_path / "new folder" / "r.json"
    write_results(results(case()), path)
    with path.open() as reader:
        write_results(results(), path)
        assert len(json.load(reader)["cases"]) == 1
    assert read_results(path).cases == []
    assert list(path.parent.iterdir()) == [path]


def test_writing_over_a_folder_is_refused(tmp_path):
    with pytest.raises(UsageError, match="cannot write"):
        write_results(results(), tmp_path)
