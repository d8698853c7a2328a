"""count_tests.py EVENTS.json: prints how many cases passed, failed and were skipped in a Bazel run.

Bazel's own summary counts targets, and calls a target whose cases all skip "passed".
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def case_outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def outcomes(event: dict[str, Any]) -> Iterator[str]:
    for output in event.get("testResult", {}).get("testActionOutput", []):
        if output["name"] == "test.xml":
            report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
            yield from map(case_outcome, report.iter("testcase"))


def main() -> None:
    events = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    counts = Counter(outcome for event in events for outcome in outcomes(event))
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main()
