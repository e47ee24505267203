"""JSON in every shape is read as the table that it is, or refused with a remedy."""

import json

import pytest
from conftest import vcbound
from table_contents import SAMPLES, contents, opened, refusal

TABLE = {"y": ["cat", "dog", "cat", "dog"], "m": ["cat", "dog", "dog", "dog"]}


@pytest.mark.parametrize("of_examples", [False, True])
@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
def test_each_orient_of_pandas(orient, indent, of_examples):
    text = pytest.importorskip("pandas").DataFrame(TABLE).to_json(orient=orient, indent=indent)
    assert contents(text, "y", of_examples=of_examples).columns == TABLE


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_the_index_is_found_as_id(orient):
    frame = pytest.importorskip("pandas").DataFrame(TABLE, index=list("abcd"))
    assert contents(frame.to_json(orient=orient), "y", "id").columns["id"] == list("abcd")


@pytest.mark.parametrize("indent", [None, 1])
def test_an_object_of_arrays_is_four_examples(indent):
    run = vcbound("holdout --predictions - --label y", stdin=json.dumps(TABLE, indent=indent))
    # The exact binomial bound for one error in four.
    assert float(run.rows[0]["bound"]) == pytest.approx(0.751395, abs=1e-6)


def test_values_beside_the_columns_are_skipped_with_a_note():
    found = contents(json.dumps({"run": 7, **TABLE}), "y")
    assert found.columns == TABLE
    assert "'run'" in found.notes


def test_columns_are_matched_by_the_keys_of_their_rows():
    text = '{"y": {"a": 1, "b": 2}, "m": {"b": 4, "c": 5}}'
    assert contents(text, "y").columns == {"y": ["1", "2", ""], "m": ["", "4", "5"]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("more", [{}, {"model": {"depth": 3}}, {"folds": [{"size": 1}]}])
def test_a_single_row_stays_a_row(more, indent):
    text = json.dumps({"errors": 5, **more}, indent=indent)
    assert contents(text, "errors", *more).columns["errors"] == ["5"]


def test_a_row_beside_an_array_of_rows():
    runs, wanted = [{"name": "a", "errors": 1}], ["errors", "name"]
    text = json.dumps({"errors": 5, "runs": runs})
    assert "--rows: 'runs', '[@]'" in refusal(text, *wanted)
    assert contents(text, "errors", rows="runs").columns["errors"] == ["1"]
    assert contents(text, "errors", rows="[@]").columns["errors"] == ["5"]
    assert "--rows: 'runs'" in refusal(json.dumps({"name": "May", "runs": runs}), *wanted)


def test_indented_objects_in_turn_are_refused():
    assert "jq -c" in refusal("\n".join(json.dumps({"y": y}, indent=2) for y in "abc"), "y")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[["cat", "cat"], ["dog", "cat"]]', "orient='records'"),
        ('{"y": [1, 0, 1], "m": [1, 0]}', "different lengths ('y' 3, 'm' 2)"),
        ('{"y": {"y": 5, "m": 1}, "m": {"y": 2, "m": 7}}', "either rows or columns"),
        ('{"run": 1, "test": {"rows": [{"y": 1}]}}', "--rows: 'test.rows'"),
        ('{"y": {"0": 1, "0": 0}}', "repeats a key, '0'"),
        ('{"a": {"y": 1}, "a": {"y": 0}}', "repeats a key, 'a'"),
        ('{\n"y": [1, 2\n}', "line 3"),
        ('{"y": 1\n{"y": 2}\n', "row 1"),
        ('{"y": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_what_is_refused(text, words):
    assert words in refusal(text, "y")


def test_a_summary_beside_the_rows_is_not_one_example():
    text = '{"score": 0.5, "items": [{"score": 1}, {"score": 0}]}'
    assert "--rows: 'items'" in refusal(text, "score", of_examples=True)
    assert contents(text, "score", of_examples=True, rows="items").columns == {"score": ["1", "0"]}
    assert "one of 'items'" in refusal(text, "score", rows="item")


def test_ids_and_values():
    found = contents('{"q1": true, "q2": null}', "value", of_examples=True)
    assert found.columns == {"id": ["q1", "q2"], "value": ["true", ""]}


@pytest.mark.parametrize("text", ["y\n1\n", '[{"y": 1}]', '{"y": 1}\n{"y": 1}', '{"y": [1]}'])
def test_an_unused_path_is_noted(text):
    assert "--rows does not apply" in contents(text, "y", rows="samples").notes


def test_dotted_names():
    row = {"a.b": 1, "a": {"b": 2, "C d": {"e": [3, 4]}, "f.g": 5, "f": {"g": 6}}}
    text = json.dumps(row) + '\n{"a": null}\n'
    columns = contents(text, "a.b", "a.c_d.e.1", "a.f.g").columns
    assert [columns[n] for n in ("a.b", "a.c_d.e.1", "a.f.g")] == [["1", ""], ["4", ""], ["5", ""]]
    assert list(contents(text, "a.b").columns) == ["a.b", "a"]
    assert "did you mean 'a.C d.e'" in refusal(text, "e")


def test_a_key_may_be_repeated_only_with_the_same_value():
    text = '{"y": 1, "y": 1, "n": {"k": 1, "k": 1}}\n'
    assert contents(text * 2, "y").columns["y"] == ["1", "1"]
    assert "row 2: repeats a key, 'k'" in refusal(text + text.replace("1}", "2}"), "y")


@pytest.mark.parametrize("text", ["y,split\n1,train\n", '{"y": 1, "split": "train"}\n' * 2])
def test_a_filter_is_never_ignored(text):
    assert "--where" in refusal(text, "y", rows="[?split=='test']")


def test_patients_whose_key_starts_late_in_a_log_raise_their_doubt():
    text = '{"ok": 1}\n' * 50 + '{"ok": 1, "patient": "a"}\n{"ok": 1, "patient": "b"}\n' * 9
    assert vcbound("holdout --predictions - --correct ok", stdin=text).is_refusal("'patient'")


def test_objects_by_id_are_not_joined_by_position_in_another_order(tmp_path):
    (tmp_path / "b.json").write_text('{"q2": {"ok": 1}, "q1": {"ok": 0}}')
    command = f"difference --predictions - --predictions {tmp_path}/b.json --correct ok"
    text = '{"q1": {"ok": 1}, "q2": {"ok": 0}}'
    assert vcbound(command, stdin=text).is_refusal("--id", "differs")
    assert vcbound(f"{command} --id id", stdin=text).rows[0]["N"] == "2"


def test_a_late_key_in_a_log():
    text = '{"y": 1}\n' * 50 + '{"y": 0, "error": "timeout"}\n'
    assert contents(text, "y").columns == {"y": ["1"] * 50 + ["0"]}
    assert contents(text, "y", "error").columns["error"] == [""] * 50 + ["timeout"]
    cases = '{"N": 100, "h": 1, "r1": 0}\n' * 50 + '{"N": 100, "h": 1, "r1": 0, "epsilon": 0.01}\n'
    run = vcbound("sweep --input - --method vapnik", stdin=cases)
    assert (run.status, "first 40 rows lack" in run.err) == (2, True)


def test_a_json_number_always_has_a_decimal_point():
    column = opened('[{"x": 1.234}, {"x": "1.234"}]', ["x"], decimal="comma")[0]
    assert column.numbers().tolist() == [1.234, 1234]


def test_an_expression_finds_the_rows():
    stats = [[{"name": "tokens", "mean": 7}, {"name": "match", "mean": x}] for x in (1, 0.5)]
    text = json.dumps([{"stats": each} for each in stats])
    for rows in ("[].stats[?name=='match'][]", "[].stats[?mean <= `1`][]"):
        assert contents(text, "mean", rows=rows).columns["mean"] == ["1", "0.5"]
    assert "no valid JMESPath" in refusal(text, "mean", rows="[].stats[?")
    assert "has no rows at" in refusal(text, "mean", rows="[].stats[?name=='x'][]")


@pytest.mark.parametrize("rows", [None, "the run", "other"])
def test_the_expression_that_is_offered_yields_all_the_rows(rows):
    text = json.dumps({"date": "May", "the run": {f"T/{i}": [{"ok": i % 2}] for i in range(12)}})
    expression = '"the run".*[]'
    assert f"'{expression}'" in refusal(text, "ok", of_examples=True, rows=rows)
    assert contents(text, "ok", rows=expression).columns["ok"] == ["0", "1"] * 6


def sample(name):
    return (SAMPLES / name).read_text()


def test_lm_evaluation_harness():
    columns = contents(sample("lm-eval-samples.jsonl"), "exact_match", "filtered_resps.0").columns
    assert columns["exact_match"].count("1.0") == 7
    assert columns["filtered_resps.0"][:2] == ["2", "[invalid]"]
    assert "--log_samples" in refusal(sample("lm-eval-results.json"), "acc", of_examples=True)


def test_inspect():
    log, name = sample("inspect-log.json"), "scores.match.value"
    assert "--rows: 'samples'" in refusal(log, name, of_examples=True)
    found = contents(log, name, "id", of_examples=True, rows="samples")
    assert found.columns[name] == list("CICC")
    command = f"holdout --predictions - --rows samples --correct {name}"
    stopped = log.replace('"success"', '"cancelled"')
    assert vcbound(command, stdin=stopped).is_refusal("'cancelled'", "--anytime")
    assert "'cancelled'" in vcbound(f"{command} --anytime", stdin=stopped).err


def test_inspect_s_partial_credit():
    command = "holdout --predictions - --score grade"
    assert vcbound(command, stdin="grade\nC\nP\nI\nC\n").rows[0]["observed"] == "0.625"


def test_a_swe_bench_run_on_a_part_of_the_instances():
    ids = [f"r-{i}" for i in range(50)]
    report = {"total_instances": 30, "submitted_ids": ids, "completed_ids": ids[:30]}
    report |= {"resolved_ids": ids[:20], "unresolved_ids": ids[20:30]}
    (row,) = vcbound("holdout --predictions - --correct resolved", stdin=json.dumps(report)).rows
    assert (row["N"], row["errors"]) == ("30", "10")


def test_swe_bench():
    by_id = json.loads(sample("swe-bench-instances.json"))
    joined = "".join(json.dumps({key: value}, indent=4) for key, value in by_id.items())
    assert "jq -s add" in refusal(joined, "resolved", of_examples=True)
    for text in (sample("swe-bench-report.json"), sample("swe-bench-instances.json")):
        columns = contents(text, "resolved", "id", of_examples=True).columns
        assert columns["id"] == [f"demo__demo-{i}" for i in range(1, 6)]
        assert columns["resolved"] == ["true", "false", "true", "false", "false"]


def test_swe_bench_results_never_lose_their_failures():
    assert "--errors" in refusal(sample("swe-bench-results.json"), "resolved", of_examples=True)
    report = json.loads(sample("swe-bench-report.json")) | {"total_instances": 6}
    assert "total_instances" in refusal(json.dumps(report), "resolved")
    report["incomplete_ids"] = ["demo__demo-6"]
    assert contents(json.dumps(report), "resolved").columns["resolved"][-1] == ""
