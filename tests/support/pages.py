"""Dashboard pages under AppTest."""

import json
import time

from markupsafe import Markup
from streamlit.testing.v1 import AppTest

from xrlcore.locations import shipped


def open_page(name, **query):
    app = AppTest.from_file(str(shipped("dashboard") / "Home.py"), default_timeout=120)
    app.switch_page(f"app_pages/{name}.py")
    for key, value in query.items():
        app.query_params[key] = value if isinstance(value, list) else str(value)
    return finish(app.run())


def finish(app):
    """Rerun until the slow parts have filled in. Fails on a traceback."""
    for _ in range(400):
        assert not app.exception, app.exception[0].stack_trace
        if not app.get("progress"):
            return app
        time.sleep(0.3)
        app.run()
    raise AssertionError("the page never finished")


def pictures(app):
    return "".join(json.loads(part.proto.json)["html"] for part in app.get("bidi_component"))


def text_of(app):
    """All that the page says, with Markdown's escapes removed."""
    kinds = (
        "title",
        "header",
        "subheader",
        "markdown",
        "caption",
        "info",
        "success",
        "warning",
        "error",
    )
    text = "\n".join(element.value for kind in kinds for element in getattr(app, kind))
    return text.replace("\\", "").replace("\u2060", "") + Markup(pictures(app)).striptags()
