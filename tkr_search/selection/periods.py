from datetime import datetime, timedelta


def shifted(time: str, by: timedelta) -> str:
    """A stored time moved by `by`, but never to before the year 1."""
    moment = datetime.fromisoformat(time).replace(tzinfo=None)
    return (moment + max(by, datetime.min - moment)).isoformat()[:19] + "Z"
