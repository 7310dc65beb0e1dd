"""What earlier releases stored, brought up to today's formats."""

from typing import Any


def settings_of_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Nothing was checked then, and the graph worded as sentences held its verdict."""
    with_verdict = stored.get("prompt_mode") == "visual+text" and stored.get("wording") == "sentences"
    return {"check_finds": False, "large_when_few": False, "send_verdict": "on" if with_verdict else "off"} | stored
