from html import unescape
from pathlib import Path

from support.browser import settle
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.pipeline.runs import Run


def test_a_rejection_on_live_opens_its_page_which_reloads_and_downloads(dashboard, tab):
    run = Run("operator", "masked")
    number = run.replay().find(4000, lambda log: log.decisions["verdict"] == 1)
    detail = Diagnosis(run, number).verdict.detail

    tab.goto(f"{dashboard}/live?request={number + 5}")
    tab.locator(f'.history [data-request="{number}"]').click()
    tab.wait_for_url(f"**/why?*request={number}*")
    tab.locator(".stack path.blocks").first.wait_for()

    tab.reload()
    tab.get_by_text(detail).wait_for()
    settle(tab, slow_parts=False)
    tab.get_by_role("button", name="Share").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download as one offline page").click()
    assert detail in unescape(Path(download.value.path()).read_text(encoding="utf-8"))
