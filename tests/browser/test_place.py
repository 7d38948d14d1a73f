"""The viewer's place survives Back, reloads and restarts, and buttons use what is on the screen."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from support.browser import choose, click, go_to, query, serve, settle
from xrlcore.locations import study_folders
from xrlcore.pipeline.study import Study


def back(tab):
    tab.go_back()
    settle(tab, slow_parts=False)


def test_back_undoes_exactly_one_move(dashboard, tab):
    tab.goto(f"{dashboard}/live?request=3298")
    click(tab, "Step")
    choose(tab, "Side by side with", "sp-ff")
    before = tab.url
    tab.locator(".history").last.locator('[data-request="3290"]').click()
    tab.wait_for_url("**/why?*policy=sp-ff*request=3290*")
    back(tab)
    assert tab.url == before
    expect(tab.get_by_label("Policy", exact=True)).to_have_value("masked")
    expect(tab.get_by_label("Side by side with")).to_have_value("sp-ff")
    back(tab)
    expect(tab.locator(".history")).to_have_count(1)
    back(tab)
    expect(tab.get_by_label("Request", exact=True)).to_have_value("3298")

    # However long it plays, that is one move; and coming back does not resume it.
    tab.get_by_role("button", name="Play").click()
    tab.wait_for_function("new URLSearchParams(location.search).get('request') > 3301")
    go_to(tab, "Studies")
    back(tab)
    expect(tab.get_by_role("button", name="Play")).to_be_visible()
    assert int(query(tab, "request")) > 3301


def test_back_returns_to_a_bare_address_as_it_was(dashboard, tab):
    tab.goto(f"{dashboard}/live")
    settle(tab)
    entries = tab.evaluate("history.length")
    click(tab, "Step")
    go_to(tab, "Studies")
    assert (tab.evaluate("history.length"), query(tab, "request")) == (entries + 2, "3201")
    tab.evaluate("history.go(-2)")
    expect(tab.get_by_label("Request", exact=True)).to_have_value("3200")


def test_back_from_a_row_returns_to_the_filtered_list(dashboard, tab):
    tab.goto(f"{dashboard}/why?policy=ksp-ff&view=all-decisions")
    settle(tab)
    tab.get_by_label("From Gb/s").fill("90")
    tab.keyboard.press("Enter")
    settle(tab)
    before = tab.url
    tab.get_by_test_id("stDataFrame").click(position={"x": 200, "y": 90})
    expect(tab.get_by_role("button", name="What if")).to_be_visible()
    back(tab)
    assert tab.url == before
    expect(tab.get_by_label("From Gb/s")).to_have_value("90")


def test_a_tap_uses_the_typed_value_and_an_invalid_field_blocks_it(dashboard, tab):
    tab.goto(f"{dashboard}/live?request=3300")
    click(tab, "Intervene")
    for invalid in ("0", ""):
        tab.get_by_label("Gb/s").fill(invalid)
        click(tab, "Inject")
        assert "do=" not in tab.url
    tab.get_by_label("Gb/s").fill("400")
    click(tab, "Inject")
    assert query(tab, "do") == "inject:3301:1:14:400"
    expect(tab.get_by_text("400 Gb/s injected as request 3,301")).to_be_visible()

    tab.get_by_label("Request", exact=True).fill("3400")
    click(tab, "Step")
    assert query(tab, "request") == "3401"
    tab.get_by_label("Request", exact=True).fill("3500")
    tab.get_by_role("button", name="Why?").click()
    tab.wait_for_url("**/why?*request=3500*")


def test_a_page_carries_on_by_itself_after_a_restart(tab):
    with serve() as (address, _):
        tab.goto(f"{address}/live?policy=ksp-ff&do=cut:3300:9:10&request=3400")
        settle(tab)
        seen = tab.locator(".routes").inner_text()
    message = "getComputedStyle(document.querySelector('.stApp'), '::after').content"
    tab.wait_for_function(f"{message}.includes('does not answer')")
    with serve(port=urlsplit(address).port):
        tab.wait_for_function(f"{message} === 'none'")
        settle(tab)
        assert tab.locator(".routes").inner_text() == seen
        click(tab, "Step")
        assert query(tab, "request") == "3401"


def test_uploads_and_settings_outlast_a_visit_elsewhere(dashboard, tab, tmp_path):
    file = tmp_path / "ring.csv"
    file.write_text("from,to,km\nA,B,100\nB,C,100\nC,A,100\n")
    tab.goto(f"{dashboard}/network?view=bring-your-own")
    tab.locator("input[type=file]").first.set_input_files(file)
    expect(tab.get_by_text("ring: 3 nodes")).to_be_visible()
    choose(tab, "Load", "I know it")
    tab.get_by_label("Erlang").fill("77")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("At 77 Erlang")).to_be_visible()
    go_to(tab, "Live")
    back(tab)
    expect(tab.get_by_text("ring: 3 nodes")).to_be_visible()
    expect(tab.get_by_text("At 77 Erlang")).to_be_visible()

    tab.get_by_label("Erlang").fill("88")
    tab.get_by_role("button", name="Open in Live").click()
    expect(tab.get_by_label("Load (Erlang)")).to_have_value("88")
    back(tab)
    click(tab, "Remove")
    expect(tab.get_by_text("germany50: 50 nodes")).to_be_visible()


def test_changes_are_kept_or_named_and_can_be_undone(dashboard, tab):
    banner = tab.locator(".st-key-banner")
    tab.goto(f"{dashboard}/live?policy=ksp-ff&do=release:3290:3280&do=cut:3301:9:10&request=3295")
    click(tab, "Intervene")
    click(tab, "Inject")
    expect(tab.locator(".verdict")).to_contain_text("injected")
    expect(banner).to_contain_text("Pittsburgh – Atlanta cut at request 3,302")
    click(tab, "Undo")
    expect(banner).to_contain_text("Pittsburgh – Atlanta cut at request 3,301")

    tab.get_by_role("button", name="Increment").last.click()
    expect(banner).to_contain_text("Not carried over to this run: the lightpath of request 3,280")
    assert (query(tab, "set"), query(tab, "do")) == ("load=550", "cut:3301:9:10")
    click(tab, "Undo")
    expect(tab.get_by_label("Load (Erlang)")).to_have_value("500")
    go_to(tab, "Why")
    tab.get_by_text("All decisions").click()
    settle(tab)
    expect(banner).to_contain_text("released at request 3,290")
    click(tab, "Undo all")
    assert "do=" not in tab.url


def test_start_uses_the_typed_settings(dashboard, tab):
    tab.goto(f"{dashboard}/studies?policy=ksp-ff")
    tab.get_by_text("Quick", exact=True).click()
    settle(tab)
    tab.get_by_label("Name", exact=True).fill("Sverige nät")
    seeds = tab.get_by_role("spinbutton", name="Seeds", exact=True)
    seeds.fill("0")
    click(tab, "Start")
    assert "Sverige nät" not in study_folders()
    seeds.fill("2")
    tab.get_by_role("button", name="Start").click()
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_role("button", name="Resume")).to_be_visible()
    assert Study("Sverige nät").settings.seeds == 2
