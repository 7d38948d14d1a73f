"""The Why page at 1440 x 900, from a heatmap's cell to a remedy."""

from support.browser import query, settle


def test_a_demand_is_answered_on_one_screen_and_its_remedy_works(dashboard, tab):
    headroom = f"{dashboard}/why?scenario=carrier&policy=ksp-ff&view=headroom"
    tab.goto(headroom)
    tab.locator('td[title="Bremen to München"]').click()
    tab.get_by_text("Accepted on Route").wait_for()
    assert query(tab, "do").endswith(":400")

    tab.go_back()
    tab.locator(".headroom").wait_for()
    settle(tab, slow_parts=False)
    tab.get_by_label("Gb/s").fill("300")
    tab.get_by_role("button", name="Can it be carried?").click()
    tab.get_by_text("Hamburg to München at 300 Gb/s needed").wait_for()
    tab.get_by_text("Move lightpaths").wait_for()
    last = tab.get_by_role("button", name="Try it").last
    box = last.bounding_box()
    assert box["y"] + box["height"] <= 900

    last.click()
    tab.get_by_text("is moved? Without that, it was rejected").wait_for()
    tab.get_by_text("Accepted on Route").wait_for()
