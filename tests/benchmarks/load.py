"""The public server under load: 64 connections on loopback for a minute, no question twice."""

import http.client
import itertools
import random
import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np

from tests.benchmarks.processes import arms, sized
from tests.support.servers import gunicorn

CONNECTIONS, SECONDS = 64, 60
PAUSE_AFTER_503 = 0.1  # far less than Retry-After asks, but it leaves the server some processor


def megabytes(master):
    (worker,) = Path(f"/proc/{master}/task/{master}/children").read_text().split()
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{worker}/status").read_text())[1]) / 1024


def load(folder):
    root = sized(folder, "loaded", datasets=1, arms=50, items=1000)
    settings = {"EVH_TRUSTED_PROXY": "127.0.0.1"}
    numbers, times = itertools.count(), defaultdict(list)
    with gunicorn(root, **settings) as (url, process):
        end = time.monotonic() + SECONDS

        def keep_asking(seed):
            chance, connection = (
                random.Random(seed),
                http.client.HTTPConnection(urlsplit(url).netloc),
            )
            while (started := time.monotonic()) < end:
                number = next(numbers)
                asked = {"runs": chance.sample(arms(1, 50), 3), "family": 2 + number, "limit": 500}
                client = {"X-Forwarded-For": f"2001:db8:{number >> 16:x}:{number & 0xFFFF:x}::1"}
                connection.request("GET", f"/api/compare?{urlencode(asked, True)}", headers=client)
                response = connection.getresponse()
                response.read()
                times[response.status].append(time.monotonic() - started)
                if response.status != 200:
                    connection.close()  # or the server might, during the pause
                    time.sleep(PAUSE_AFTER_503)

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            asking, memory = pool.map(keep_asking, range(CONNECTIONS)), []
            for _ in range(6):
                time.sleep(SECONDS / 6)
                memory.append(megabytes(process.pid))
            list(asking)
    said = (
        f"{len(own):,} × {status} (median {np.median(own) * 1000:.0f} ms, "
        f"99% {np.percentile(own, 99) * 1000:.0f} ms)"
        for status, own in sorted(times.items())
    )
    yield "64 connections, a minute", "; ".join(said), "no 500", times.keys() <= {200, 503}
    trace = ", ".join(f"{size:.0f}" for size in memory)
    yield "MB, every 10 s", trace, "within 5% over the last 30 s", memory[-1] <= 1.05 * memory[2]
