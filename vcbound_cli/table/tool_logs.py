"""What the JSON results of particular evaluation tools mean: SWE-bench and Inspect."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..errors import InputError, quote
from .json_values import JsonObject

_ATTEMPTED = ("submitted_ids", "completed_ids", "unresolved_ids", "empty_patch_ids", "error_ids")
_FROM_COUNTS = (
    "give a file with a result for every instance, or give vcbound holdout the number of "
    "instances (-N) and of those not resolved (--errors)"
)


def _ids(report: JsonObject, key: str) -> list[str]:
    value = report.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def swe_bench_rows(name: str, report: JsonObject) -> list[JsonObject] | None:
    """Return the columns `id` and `resolved` of a SWE-bench run's report, if this is one.

    An instance with an error or an empty patch is not resolved. The result of an instance that
    was never submitted is missing.
    """
    if _ids(report, "resolved") and report.keys() & {"no_generation", "no_logs", "generated"}:
        raise InputError(f"{name}: does not list the instances that failed; {_FROM_COUNTS}")
    if not isinstance(report.get("resolved_ids"), list):
        return None
    results: dict[str, bool | None] = dict.fromkeys(_ids(report, "incomplete_ids"))
    for key in _ATTEMPTED:
        results |= dict.fromkeys(_ids(report, key), False)
    results |= dict.fromkeys(_ids(report, "resolved_ids"), True)
    if report.get("total_instances") != str(len(results)):
        rule = f"lists {len(results)} instances, which its 'total_instances' does not confirm"
        raise InputError(f"{name}: {rule}; {_FROM_COUNTS}")
    return [{"id": key, "resolved": results[key]} for key in sorted(results)]


def check_inspect_log(name: str, log: Any, condition: Callable[[str], None]) -> None:
    """State a condition if a document is Inspect's log of an evaluation that did not finish."""
    is_log = isinstance(log, dict) and {"eval", "status", "samples"} <= log.keys()
    if is_log and log["status"] != "success":
        condition(
            f"{name}: the evaluation has the status {quote(log['status'])}; the bound holds only "
            "if which samples were logged did not depend on their results"
        )
