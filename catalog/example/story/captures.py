"""Captures: production's alerts, each with what production decided."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta

from catalog.example.texts.alerts import Alert, by_severity
from catalog.example.writer import Record, Writer, sha256

IMPORTER = "evh example"


def write_capture(
    out: Writer,
    capture_id: str,
    alerts: Sequence[Alert],
    *,
    since: str,
    until: str,
    continues: str | None = None,
) -> Record:
    """Write the capture, and return the `made_from` of a dataset that holds all its records."""
    folder, query = f"data/captures/{capture_id}", {"environment": "production"}
    start = datetime.fromisoformat(since)
    gap = timedelta(seconds=(datetime.fromisoformat(until) - start).total_seconds() // len(alerts))
    records = []
    for index, alert in enumerate(alerts):
        created_at = f"{start + index * gap:%Y-%m-%dT%H:%M:%S.%f}Z"
        head = {"id": alert.item_id, "created_at": created_at}
        body = {"input": json.loads(alert.text), "decision": json.loads(by_severity(alert))}
        digest = out.json(f"{folder}/records/{alert.item_id}.json", head | body)
        records.append(head | {"sha256": digest, "body_sha256": digest})
    digest = out.json(
        f"{folder}/capture.json",
        {
            "capture_id": capture_id,
            "importer": IMPORTER,
            "importer_sha256": sha256(IMPORTER),
            "query": query,
            "captured_at": until,
            "window": {"since": since, "until": until},
            "continues": continues,
            "skipped_as_already_captured": 0,
            "n_records": len(records),
            "records": records,
        },
    )
    counts = {"records": len(records), "kept": len(records)}
    return {"capture": capture_id, "capture_sha256": digest, "query": query, "where": [], **counts}
