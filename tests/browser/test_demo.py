"""The demo's path in real Chromium. The `tab` fixture fails on any outside request."""

from playwright.sync_api import expect

from support.browser import click, go_to, open_tab, query, settle
from xrlcore.pipeline.runs import Run


def test_open_step_play_next_rejection_force_plot(dashboard, tab):
    tab.goto(dashboard)
    expect(tab.get_by_text("Rejected: no route had room.")).to_be_visible()
    click(tab, "Watch it live")
    click(tab, "Step")
    assert query(tab, "request") == "3201"

    tab.get_by_role("button", name="Play").click()
    tab.wait_for_function("new URLSearchParams(location.search).get('request') > 3205")
    click(tab, "Pause")
    paused = int(query(tab, "request"))
    tab.wait_for_timeout(600)
    assert int(query(tab, "request")) == paused

    click(tab, "Next rejection")
    assert int(query(tab, "request")) == Run().replay().find(paused + 1)
    click(tab, "Force plot")
    expect(tab.get_by_test_id("stVegaLiteChart").first).to_contain_text(" – ")  # a link's name
    tab.get_by_text("By feature").click()
    expect(tab.get_by_test_id("stVegaLiteChart").first).to_contain_text("no block")


def test_fast_clicks_page_switches_reloads_and_back_lose_nothing(dashboard, tab, browser):
    other = open_tab(browser)
    other.goto(f"{dashboard}/live?seed=8&request=5000")
    tab.goto(f"{dashboard}/live?seed=7&request=4000")
    settle(tab)
    for _ in range(8):
        tab.get_by_role("button", name="Step").click()
    settle(tab)
    assert 4000 < int(query(tab, "request")) <= 4008
    tab.get_by_role("button", name="Play").click()
    expect(tab.get_by_role("button", name="Pause")).to_be_visible()
    go_to(tab, "Explain")
    place = query(tab, "seed"), query(tab, "request")
    assert place[0] == "7"
    tab.reload()
    settle(tab)
    assert (query(tab, "seed"), query(tab, "request")) == place
    tab.go_back()
    expect(tab.locator(".history")).to_be_visible()
    assert query(tab, "seed") == "7"
    click(other, "Step")
    assert (query(other, "seed"), query(other, "request")) == ("8", "5001")
    other.context.close()
