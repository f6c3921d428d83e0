"""A log's header: what was run, how it was set up and what Inspect recorded."""

import re
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from catalog.adapters.inspect_logs.samples import Samples, metric_name
from catalog.adapters.inspect_logs.stores import JsonStore, ZipStore
from catalog.adapters.inspect_logs.usage import Usage, spent
from catalog.adapters.parsing import BOM, to_schema
from catalog.adapters.results.files import ResultFiles
from catalog.adapters.results.naming import dataset_name, model_name, slug
from catalog.adapters.results.records import TARGET, Result
from catalog.adapters.results.values import digest
from catalog.records import Basis, MetricSpec, utc_time
from catalog.records.scores import as_number

MAX_EPOCHS = 10_000
_LONGEST_NAME = 16  # words
_MEANS = ("accuracy", "mean")
_ERROR_BARS = ("stderr", "bootstrap_stderr", "bootstrap_std", "std", "var")
# How calls were scheduled, which does not change what the model was asked.
_SCHEDULING = frozenset(
    {
        "adaptive_connections",
        "attempt_timeout",
        "batch",
        "batch_size",
        "cache",
        "device",
        "max_connections",
        "max_retries",
        "stream_idle_timeout",
        "timeout",
    }
)


class Config(Struct):
    epochs: Annotated[int, Meta(ge=1, le=MAX_EPOCHS)] = 1
    epochs_reducer: list[str] = []
    message_limit: Any = None
    token_limit: Any = None
    turn_limit: Any = None
    time_limit: Any = None
    working_limit: Any = None
    cost_limit: Any = None


class Scorer(Struct):
    name: str
    options: dict[str, Any] = {}


class Data(Struct):
    sample_ids: list[Any] = []


class Spec(Struct):
    task: str
    model: str
    eval_id: str = ""
    run_id: str = ""
    task_id: str = ""
    created: str = ""
    task_version: Any = None
    task_args: dict[str, Any] = {}
    dataset: Data = field(default_factory=Data)
    model_args: dict[str, Any] = {}
    model_base_url: str = ""
    model_generate_config: dict[str, Any] = {}
    model_roles: dict[str, Any] = {}
    config: Config = field(default_factory=Config)
    scorers: list[Scorer] = []
    packages: dict[str, str] = {}


class Step(Struct):
    solver: str
    params: dict[str, Any] = {}


class Plan(Struct):
    steps: list[Step] = []
    config: dict[str, Any] = {}


class Value(Struct):
    value: Any = None


class Recorded(Struct):
    name: str
    scorer: str = ""
    reducer: str | None = None
    params: dict[str, Any] = {}
    metrics: dict[str, Value] = {}

    @property
    def metric(self) -> str:
        scorer = self.scorer or self.name
        return metric_name(scorer, "" if self.name == scorer else self.name, self.reducer)


class Results(Struct):
    total_samples: Annotated[int, Meta(ge=0, le=10**12)] = 0
    scores: list[Recorded] = []
    headline: dict[str, Any] = {}


class Stats(Struct):
    started_at: str = ""
    model_usage: dict[str, Usage] = {}


class Header(Struct):
    eval: Spec
    status: str = "started"
    plan: Plan = field(default_factory=Plan)
    results: Results = field(default_factory=Results)
    stats: Stats = field(default_factory=Stats)


def read_log(files: ResultFiles, path: Path) -> list[Result]:
    is_json = files.head(path).removeprefix(BOM).lstrip().startswith(b"{")
    store = (JsonStore if is_json else ZipStore)(files, path)
    header = to_schema(store.header(), Header)
    spec, epochs = header.eval, header.eval.config.epochs
    scorers = {one.name: one.options for one in spec.scorers} or {
        one.scorer or one.name: one.params for one in header.results.scores
    }
    headline = _headline(header.results)
    lead = (headline.scorer or headline.name) if headline else next(iter(scorers), "")
    judge = _judge(spec, lead, scorers.get(lead, {}))
    reduced = any(reducer != "mean" for reducer in spec.config.epochs_reducer)
    remarks = []
    if header.status != "success":
        ended = {"cancelled": "was cancelled", "error": "ended in an error"}
        remarks.append(
            f"this run {ended.get(header.status, 'is unfinished')}, so it may lack items"
        )
    if judge == spec.model:
        remarks.append("the model judged itself, so its tokens, cost and time include the judging")
    samples = Samples(store, spec.model, epochs, reduced=reduced)
    if dropped := _drop_groups(header.results, samples):
        remarks.append(
            f"{dropped} of its recorded metrics are named after its samples' metadata, which may "
            "be private, and are left out; `evh inspect --by FIELD` gives a verdict for each group"
        )
    scoring = {"scorers": sorted(scorers), "options": scorers, "judge": judge}
    result = Result(
        tool="inspect_ai",
        version=spec.packages.get("inspect_ai", ""),
        dataset_id=dataset_name(spec.task),
        run_id=_run_id(spec),
        model=spec.model,
        provider=slug(spec.model.partition("/")[0]) if "/" in spec.model else "",
        model_settings={
            **_unscheduled(spec.model_generate_config),
            "model_args": _unscheduled(spec.model_args),
            "base_url": spec.model_base_url,
        },
        task_settings=_task_settings(header, reduced),
        scoring=scoring,
        scorer="+".join(sorted(scorers)) + (f":{model_name(judge)}" if judge else ""),
        against=Basis("judge", lead) if judge else TARGET,
        created_at=utc_time(header.stats.started_at or spec.created),
        n_items=len(spec.dataset.sample_ids) or header.results.total_samples // epochs or None,
        repeats=epochs,
        means=_recorded(header.results),
        totals=spent(header.stats.model_usage, spec.model),
        primary_metric=headline.metric if headline else lead,
        metrics=_described(header.results),
        retry_key=spec.task_id,
        finished=header.status == "success",
        paths=(path,),
        notes=tuple(files.remark(path, text) for text in remarks),
        source=samples,
    )
    return [result]


def _run_id(spec: Spec) -> str:
    """Before there was an `eval_id`, a retry kept its task's id."""
    return spec.eval_id[:64] or digest(spec.run_id, spec.task_id, spec.model, spec.created)[:22]


def _unscheduled(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _SCHEDULING}


def _task_settings(header: Header, reduced: bool) -> dict[str, object]:
    spec, config = header.eval, header.eval.config
    limits = (name for name in config.__struct_fields__ if name.endswith("_limit"))
    return {
        **_unscheduled(header.plan.config),
        **{name: getattr(config, name) for name in limits},
        "task_version": spec.task_version or None,
        "task_args": spec.task_args,
        "solver": "+".join(step.solver for step in header.plan.steps),
        "step": {
            f"{number}-{step.solver}": step.params
            for number, step in enumerate(header.plan.steps, 1)
        },
        "roles": {
            role: {**given, "config": _unscheduled(given["config"])}
            if isinstance(given, dict) and isinstance(given.get("config"), dict)
            else given
            for role, given in spec.model_roles.items()
        },
        # The best of five tries is another measure than the best of two. A mean is not.
        "epochs": config.epochs if reduced else None,
        "reducer": "+".join(config.epochs_reducer) if reduced else None,
    }


def _headline(results: Results) -> Recorded | None:
    wanted = results.headline
    matching = (
        one
        for one in results.scores
        if wanted.get("scorer") in (None, one.scorer)
        and wanted.get("score") in (None, one.name)
        and wanted.get("reducer") in (None, one.reducer)
    )
    return next(matching, next(iter(results.scores), None))


def _judge(spec: Spec, scorer: str, options: dict[str, Any]) -> str:
    """The model that grades, if the headline scorer is one of Inspect's model-graded ones."""
    if not scorer.rpartition("/")[2].startswith("model_graded"):
        return ""
    given = options.get("model") or spec.model_roles.get(str(options.get("model_role", "grader")))
    models = given if isinstance(given, list) else [given or spec.model]
    return "+".join(str(one.get("model") if isinstance(one, dict) else one) for one in models)


def _drop_groups(results: Results, samples: Samples) -> int:
    """Metrics such as `grouped()` take their names from metadata. Gives how many it removed."""
    custom = [
        (one, name)
        for one in results.scores
        for name in one.metrics
        if name.rpartition("/")[2] not in (*_MEANS, *_ERROR_BARS)
    ]
    values = set(map(_words, samples.metadata_values())) if custom else set()
    named = [(one, name) for one, name in custom if _names_one(_words(name), values)]
    for one, name in named:
        del one.metrics[name]
    return len(named)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))[:_LONGEST_NAME]


def _names_one(name: tuple[str, ...], values: set[tuple[str, ...]]) -> bool:
    """A short value counts only as the whole name: `pass_at_1` is not about level 1."""
    parts = (name[start:end] for start, end in combinations(range(len(name) + 1), 2))
    return any(part in values and (part == name or len("".join(part)) > 2) for part in parts)


def _recorded(results: Results) -> dict[str, float]:
    means = {}
    for one in results.scores:
        for name, metric in one.metrics.items():
            kind, value = name.rpartition("/")[2], as_number(metric.value)
            if value is not None and kind not in _ERROR_BARS:
                means[one.metric if kind in _MEANS else f"{one.metric}:{kind}"] = value
    return means


def _described(results: Results) -> dict[str, MetricSpec]:
    return {
        name: MetricSpec(summary="As Inspect recorded it: no mean of per-item values.")
        for name in _recorded(results)
        if name not in {one.metric for one in results.scores}
    }
