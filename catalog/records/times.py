from contextlib import suppress
from datetime import UTC, datetime


def utc_time(value: object) -> str | None:
    """An ISO or Unix time as `2026-11-13T09:35:47Z`, or None. A time with no zone is UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float) and not isinstance(value, bool):
            value = datetime.fromtimestamp(value, UTC)
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip())
        if isinstance(value, datetime):
            moment = value.astimezone(UTC) if value.tzinfo else value
            return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    return None
