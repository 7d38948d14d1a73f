import threading
import time

import pytest

from xrlcore.progress import silent
from xrlcore.threads import in_threads


def test_results_keep_the_order_of_their_jobs():
    reports = []
    assert in_threads(lambda job, report: 2 * job, [3, 1, 2], 2, reports.append) == [6, 2, 4]
    assert reports[-1] == 1


def test_a_failure_stops_a_job_that_would_take_long():
    started, finished = threading.Event(), []

    def perform(job, report):
        if job == "failing":
            started.wait()
            raise ZeroDivisionError
        started.set()
        for _ in range(1_000):
            time.sleep(0.01)
            report(0.5)
        finished.append(job)

    with pytest.raises(ZeroDivisionError):
        in_threads(perform, ["long", "failing"], 2, silent)
    assert not finished
