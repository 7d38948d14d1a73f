from pathlib import Path

from support.browser import settle


def test_a_view_survives_a_reload_and_its_chart_and_table_download(dashboard, tab):
    tab.goto(f"{dashboard}/compare")
    tab.get_by_text("Show the appendix").click()
    tab.wait_for_url("**appendix=on*")
    tab.reload()
    tab.get_by_text("Route use", exact=True).wait_for()
    settle(tab)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="CSV").first.click()
    assert "In,Between variants" in Path(download.value.path()).read_text(encoding="utf-8")
    tab.get_by_role("button", name="Save").first.click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="SVG").click()
    assert "Requests blocked" in Path(download.value.path()).read_text(encoding="utf-8")
