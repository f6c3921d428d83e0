"""Whole processes, each from a cold start with no cache of evh's own, best of a few."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from datetime import UTC, datetime
from urllib.parse import urlencode

import numpy as np
from scipy import stats

from catalog.example import add_sized_run, write_example, write_sized
from tests.support.commands import EVH, serving
from tests.support.programs import CHECKOUT
from tests.support.sites import contents

TODAY = datetime.now(UTC).date()
JSON_LOOP = """
import json, sys
for name in sys.argv[1:]:
    with open(name) as lines:
        for line in lines:
            json.loads(line)
"""
BARE_DJANGO = (
    "import django; from django.conf import settings; settings.configure(); django.setup()"
)
# A child's peak memory counts its parent's at the fork, so a small parent starts the command.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def compile_source():
    """As an installation does."""
    for package in ("harness_stats", "catalog", "inspector", "evh_site"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)


def seconds(*words, repeats=3, cache=None, before=lambda: None, **environment):
    best = float("inf")
    for _ in range(repeats):
        before()
        with tempfile.TemporaryDirectory() as empty:
            own = os.environ | environment | {"EVH_CACHE_DIR": str(cache or empty)}
            started = time.perf_counter()
            subprocess.run(
                [str(word) for word in words], check=True, stdout=subprocess.DEVNULL, env=own
            )
            best = min(best, time.perf_counter() - started)
    return best


def at_most(work, ours, theirs, times, of):
    return (
        work,
        f"{ours:.2f} s, {ours / theirs:.2f} × {of} ({theirs:.2f} s)",
        f"{times:.3g} ×",
        ours <= times * theirs,
    )


def sized(folder, name, **sizes):
    write_sized(folder / name, today=TODAY, **sizes)
    return folder / name


def arms(first, last):
    return [f"arm_{number:03d}" for number in range(first, last + 1)]


def json_loop(root, configs):
    files = [
        path for config in configs for path in root.glob(f"data/runs/{config}_*/predictions.jsonl")
    ]
    assert len(files) == len(configs)
    return seconds(sys.executable, "-c", JSON_LOOP, *files)


def full_build(root, out, **options):
    return seconds(
        *EVH,
        "catalog",
        "--project",
        root,
        "--out",
        out,
        before=lambda: shutil.rmtree(out, ignore_errors=True),
        **options,
    )


def largest_page(out):
    size, name = max((path.stat().st_size, path.name) for path in out.rglob("*.html"))
    return "the largest page", f"{size / 1000:.0f} KB ({name})", "1 MB", size < 10**6


def start_up(folder):
    write_example(folder / "example", today=TODAY)
    ours = seconds(*EVH, "datasets", "--project", folder / "example", repeats=9)
    yield at_most(
        "datasets, on the example",
        ours,
        seconds(sys.executable, "-c", BARE_DJANGO, repeats=9),
        2.5,
        "django.setup()",
    )


def wide(folder):
    root = sized(folder, "wide", datasets=1, arms=50, items=10_000)
    inspecting = seconds(*EVH, "inspect", "--project", root, "--runs", ",".join(arms(1, 40)))
    yield at_most(
        "inspect, 40 arms × 10,000 items",
        inspecting,
        json_loop(root, arms(1, 40)),
        1,
        "a json.loads loop",
    )
    building = full_build(root, folder / "out")
    yield at_most(
        "catalog, 50 arms × 10,000 items",
        building,
        json_loop(root, arms(1, 50)),
        1.5,
        "a json.loads loop",
    )
    yield largest_page(folder / "out")


def pages(folder):
    small = sized(folder, "small", datasets=20, arms=19, items=100)
    large = sized(folder, "large", datasets=205, arms=19, items=100)
    few, many = full_build(small, folder / "few"), full_build(large, folder / "many")
    counts = [sum(1 for _ in (folder / name).rglob("*.html")) for name in ("few", "many")]
    yield at_most(f"catalog, {counts[1]:,} pages", many, few, 11, f"{counts[0]} pages")
    words = (
        *EVH,
        "distill",
        "generate",
        "--output-directory",
        folder / "distilled",
        "--force",
        "--quiet",
    )
    yield at_most(
        f"catalog, {counts[1]:,} pages",
        many,
        seconds(*words, repeats=1, EVAL_HOME=str(large)),
        1,
        "distill generate",
    )
    yield largest_page(folder / "many")
    again = (*EVH, "catalog", "--project", large, "--out", folder / "many")
    seconds(*again, repeats=1, cache=folder / "cache")
    numbers = iter(range(1, 4))

    def add_run():
        add_sized_run(large, today=TODAY, dataset=next(numbers), arm=5, items=100, seed=2)

    yield at_most(
        "the same after one new run",
        seconds(*again, cache=folder / "cache", before=add_run),
        many,
        1 / 3,
        "the full build",
    )
    full_build(large, folder / "full", repeats=1)
    same = contents(folder / "many", hidden=True) == contents(folder / "full", hidden=True)
    yield "its bytes", "identical" if same else "different", "identical to a full build", same


def tall(folder):
    roots = [
        sized(folder, str(items), datasets=1, arms=50, items=items) for items in (10_000, 100_000)
    ]
    for command in (("catalog",), ("inspect", "--runs", ",".join(arms(1, 40)))):
        short, long = (
            seconds(
                *EVH,
                *command,
                "--project",
                root,
                repeats=2,
                before=lambda root=root: shutil.rmtree(root / ".build", ignore_errors=True),
            )
            for root in roots
        )
        yield at_most(f"{command[0]}, 100,000 items", long, short, 12, "10,000 items")
        own = os.environ | {"EVH_CACHE_DIR": str(folder / command[0])}
        peak = int(
            subprocess.check_output(
                [sys.executable, "-c", PEAK, *EVH, *command, "--project", roots[1]], env=own
            )
        )
        yield (
            f"{command[0]}, 100,000 items",
            f"{peak / 1024:.0f} MB at its peak",
            "1 GB",
            peak < 10**6,
        )
        if command[0] == "catalog":
            yield largest_page(roots[1] / ".build/catalog")


def server(folder):
    root = sized(folder, "served", datasets=1, arms=50, items=10_000)
    values = np.random.default_rng(0).normal(size=1000)
    started = time.perf_counter()
    stats.permutation_test((values,), np.mean, permutation_type="samples", n_resamples=9999)
    scipy = time.perf_counter() - started
    os.environ["EVH_CACHE_DIR"] = str(folder / "cache")
    with serving(root) as url:
        for name, page, more in (
            ("a new comparison", "inspect", {}),
            ("a page of the sheet", "sheet", {"dataset": "set_001"}),
        ):
            times, sizes = [], []
            for first in (1, 6, 11) if page == "inspect" else (21, 26, 31):
                started = time.perf_counter()
                query = urlencode({"runs": arms(first, first + 4), **more}, doseq=True)
                with urllib.request.urlopen(f"{url}{page}.html?{query}") as response:
                    sizes.append(len(response.read()))
                times.append(time.perf_counter() - started)
            yield at_most(
                f"{name}, 5 arms × 10,000 items",
                sorted(times)[1],
                scipy,
                1,
                "scipy's test at 1,000 items",
            )
            yield "its page", f"{max(sizes) / 1000:.0f} KB", "1 MB", max(sizes) < 10**6


BENCHMARKS = {"start-up": start_up, "wide": wide, "pages": pages, "tall": tall, "server": server}
