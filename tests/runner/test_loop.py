import asyncio
import threading

import numpy as np
import pytest

from catalog.runner import Case, MemorySink, Reply, Trial, run

CASES = [Case("a", "one", "ONE"), Case("b", "two", "2"), Case("c", "three", "THREE")]


def correct(output, reference):
    return output == reference


def trials(system, scorers=(correct,), cases=CASES, **options):
    sink = MemorySink()
    run(cases, system, scorers, sink, **options)
    return sink.trials


def test_each_item_is_called_scored_and_timed():
    found = trials(lambda text: text.upper())
    assert {i: (t.output, t.scores["correct"]) for i, t in found.items()} == {
        "a": ("ONE", 1.0),
        "b": ("TWO", 0.0),
        "c": ("THREE", 1.0),
    }
    assert all(trial.scores["latency_ms"] >= 0 for trial in found.values())


def test_an_item_that_raises_fails_unscored_and_the_rest_go_on():
    found = trials(lambda text: {"one": "ONE", "three": "THREE"}[text])
    assert found["b"].scores == {}
    assert "test_loop.py" in found["b"].error and "KeyError: 'two'" in found["b"].error
    assert [trial.failed for trial in found.values()] == [False, True, False]


def test_a_scorer_that_raises_keeps_the_output_and_its_cost_but_no_score():
    def broken(output):
        return 1 / 0

    found = trials(lambda text: Reply(text, cost_usd=0.5), [correct, broken])["a"]
    assert (found.output, set(found.scores)) == ("one", {"cost_usd", "latency_ms"})
    assert found.error.startswith("broken at test_loop.py")


def test_functions_get_the_arguments_that_they_name():
    def system(text, item_id, params, fields):
        return f"{text} {item_id} {params.pop('x')} {fields['lang']}"

    def seen(output, answers, text):
        return {"answers": len(answers), "echo": output.startswith(text)}

    cases = [Case(i, "t", "r", {"lang": "de"}, ("r", "s")) for i in "ab"]
    found = trials(system, [seen], cases, params={"x": 7})["b"]
    assert found.output == "t b 7 de"
    assert (found.scores["answers"], found.scores["echo"]) == (2, 1)


def test_a_system_cannot_ask_for_the_answer():
    with pytest.raises(TypeError, match="one of these names: params, fields, item_id"):
        trials(lambda text, reference: reference)


def test_an_item_with_no_reference_is_unscored_by_a_scorer_that_needs_one():
    def length(output, reference=None):
        return len(output)

    found = trials(lambda text: text, [correct, length], [Case("a", "one")])["a"]
    assert not found.failed
    assert "correct" not in found.scores and found.scores["length"] == 3


@pytest.mark.parametrize(
    ("returned", "output"), [({"a": "é"}, '{"a": "é"}'), (True, "true"), (3, "3"), ("", "")]
)
def test_a_json_value_is_recorded_as_json(returned, output):
    assert trials(lambda text: returned)["a"].output == output


def test_a_system_that_returns_nothing_fails():
    assert "returned NoneType" in trials(lambda text: None)["a"].error


def test_numpy_numbers_count_and_missing_ones_are_left_out():
    scores = {"a": np.float32(0.5), "b": np.bool_(True), "c": None, "d": float("nan")}
    assert Trial("i", "", scores).scores == {"a": 0.5, "b": 1.0}


@pytest.mark.parametrize(
    ("scores", "said"),
    [({"grade": "0.5"}, "not a number"), ({"failed_checks": 1}, "cannot name a metric")],
)
def test_a_score_that_a_reader_would_drop_is_refused(scores, said):
    assert said in trials(lambda text: text, [lambda output: scores])["a"].error


def test_two_scorers_cannot_share_a_metric():
    assert "another scorer gives 'correct'" in trials(lambda t: t, [correct, correct])["a"].error


def test_cost_follows_from_tokens_and_prices_unless_the_system_says():
    prices = {"usd_per_mtok_in": 2, "usd_per_mtok_out": 10}
    counted = trials(lambda t: Reply(t, tokens_in=1000, tokens_out=100), params=prices)
    said = trials(lambda t: Reply(t, cost_usd=1, tokens_in=1, tokens_out=1), params=prices)
    unpriced = trials(lambda t: Reply(t, tokens_in=1000, tokens_out=100))
    assert counted["a"].scores["cost_usd"] == pytest.approx(0.003)
    assert said["a"].scores["cost_usd"] == 1
    assert "cost_usd" not in unpriced["a"].scores


def test_calls_overlap_up_to_the_concurrency():
    together, threads = threading.Barrier(3, timeout=60), set()

    def system(text):
        threads.add(threading.get_ident())
        together.wait()
        return text

    found = trials(system, [], [Case(str(n), "t") for n in range(12)], concurrency=3)
    assert len(found) == 12 and not any(trial.failed for trial in found.values())
    assert len(threads) == 3


def test_async_functions_share_one_event_loop():
    loops = set()

    async def system(text):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return text.upper()

    assert trials(system, concurrency=2)["c"].scores["correct"] == 1
    assert len(loops) == 1


def test_only_items_that_are_not_done_are_called():
    sink, called = MemorySink(), []
    sink.write(Trial("a", "kept"))
    sink.write(Trial("b", error="timed out"))
    run(CASES, lambda text: called.append(text) or text, [], sink)
    assert called == ["two", "three"]
    assert sink.trials["a"].output == "kept"


def test_calls_under_way_are_kept_when_the_run_is_stopped():
    together = threading.Barrier(2, timeout=60)

    def system(text):
        if text != "three":
            together.wait()
        if text == "one":
            raise KeyboardInterrupt
        return text

    sink = MemorySink()
    with pytest.raises(KeyboardInterrupt):
        run(CASES, system, [], sink, concurrency=2)
    assert "b" in sink.done and "a" not in sink.trials


def test_a_sink_that_raises_stops_the_calls():
    class Full(MemorySink):
        def write(self, trial):
            raise OSError("disk full")

    called = []
    cases = [Case(str(n), "t") for n in range(50)]
    with pytest.raises(OSError, match="disk full"):
        run(cases, lambda text: called.append(text) or text, [], Full(), concurrency=4)
    assert len(called) <= 4


def test_an_id_that_comes_twice_is_refused_before_any_call():
    with pytest.raises(ValueError, match="'a' comes more than once"):
        trials(lambda text: pytest.fail("called"), cases=[*CASES, CASES[0]])
