"""Which platform gave a long id. X, Discord and TikTok each put a post's time into it, in their own way."""

from datetime import datetime

# The bits that follow the time, the time's units in a second, and the second from which it counts.
_LAYOUTS = {"twitter": (22, 1000, 1_288_834_975), "discord": (22, 1000, 1_420_070_400), "tiktok": (32, 1, 0)}
_LEEWAY_SECONDS = 2 * 86_400


def platform_by_time(id: str, created_at: str | None) -> str | None:
    """The platform on which a post of that time would have such an id."""
    if not (created_at and id.isascii() and id.isdigit() and 15 <= len(id) <= 20):
        return None
    number, seconds = int(id), datetime.fromisoformat(created_at).timestamp()
    for platform, (bits, per_second, start) in _LAYOUTS.items():
        if abs((number >> bits) / per_second + start - seconds) < _LEEWAY_SECONDS:
            return platform
    return None
