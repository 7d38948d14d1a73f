"""Several viewers at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import altair as alt
import pandas as pd

from xrlcore.plots.export import to_svg


def test_a_download_does_not_switch_altair_under_another_viewer_s_page(page, monkeypatch):
    chart = alt.Chart(pd.DataFrame({"name": ["mine"]})).mark_text().encode(text="name")
    transformer, downloads, seen = alt.data_transformers.get, [], []
    downloading, drawn = threading.Event(), threading.Event()

    def overlapping():
        """A download starts while the page is turning its chart's data into JSON."""
        if threading.current_thread().name.startswith("download"):
            downloading.set()
            drawn.wait(5)
        elif not downloads:
            downloads.append(pool.submit(to_svg, chart))
            downloading.wait(0.5)
            seen.append(alt.data_transformers.active)
            drawn.set()
        return transformer()

    monkeypatch.setattr(alt.data_transformers, "get", overlapping)
    with ThreadPoolExecutor(1, "download") as pool:
        page("explain", view="dependence")
    assert seen == ["to_arrow_dataset"]
    assert "mine" in downloads[0].result()
