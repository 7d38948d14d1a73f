"""A dot on Explain opens the force plot of its own row."""

import re

from playwright.sync_api import expect

from support.browser import query, settle


def click_a_dot(tab):
    """The right-most coloured pixel between the first chart's legends belongs to a dot."""
    settle(tab)
    canvas = tab.locator('[data-testid="stVegaLiteChart"] canvas').first
    dot = canvas.evaluate(
        """canvas => {
          const {data, width} = canvas.getContext("2d").getImageData(0, 0, canvas.width, 300);
          for (let x = width - 1; x >= 0; x--) for (let y = 55; y < 300; y++) {
            const at = 4 * (y * width + x);
            if (data[at + 3] && Math.abs(data[at] - data[at + 1]) > 60) return {x: x - 1, y: y + 1};
          }
        }"""
    )
    canvas.click(position=dot)
    expect(tab).to_have_url(re.compile("view=one-decision"))
    return tab.get_by_test_id("stVegaLiteChart").first


def test_a_dot_by_link_opens_that_rejection_by_link(dashboard, tab):
    tab.goto(f"{dashboard}/explain?policy=ksp-ff")
    expect(click_a_dot(tab)).to_contain_text("Share of the rejection")
    tab.go_back()
    expect(tab.get_by_text("400 rejections in")).to_be_visible()


def test_a_dot_by_feature_opens_the_action_of_its_plot(dashboard, tab):
    tab.goto(f"{dashboard}/explain?view=dependence&action=2")
    expect(click_a_dot(tab)).to_contain_text("the policy chooses “Route 3”")
    assert int(query(tab, "seed")) > 1000
