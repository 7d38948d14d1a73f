"""Slow work gives way when its viewer has moved on."""

import threading

from streamlit.testing.v1 import AppTest


def script(wanted):
    from ui import background

    background.warm_up()
    with background.making_way():
        for key, work in wanted.items():
            background.later(key, "Working", work)


def test_a_new_page_does_not_queue_behind_the_last_one_s_work(monkeypatch):
    monkeypatch.setattr("ui.background._ABANDONED", 3600)
    has_run, may_end = threading.Event(), threading.Event()

    def endless(progress):
        while not may_end.wait(0.01):
            progress(0)

    wanted = {("old", number): endless for number in range(3)}  # one for each thread
    app = AppTest.from_function(script, args=(wanted,), default_timeout=120)
    try:
        app.run()
        wanted["new"] = lambda progress: has_run.set()
        app.run()
        assert not has_run.wait(0.2)  # the viewer still waits for all of them
        del wanted["old", 0]
        app.run()
        assert has_run.wait(60)
        assert not app.exception
    finally:
        may_end.set()
