"""The Why answer from Python and in the browser. Its commands are in `commands`."""

import statistics
import subprocess
from functools import partial
from typing import Any

from benchmarks.measure import best_time, heading, row, seconds
from support.browser import chromium, open_tab, serve, settle
from xrlcore import Diagnosis, Run
from xrlcore.diagnosis.demands import with_demand
from xrlcore.diagnosis.headroom import headroom
from xrlcore.diagnosis.obstacles.shares import share_table
from xrlcore.diagnosis.text.remedies import advice

# Clicks, and resolves in the frame after the one in which the page first holds a text.
_CLICK_UNTIL = """async (target, text) => {
  const frame = () => new Promise(requestAnimationFrame), start = performance.now();
  target.click();
  do await frame(); while (!document.body.innerText.includes(text));
  await frame();
  return (performance.now() - start) / 1000;
}"""


def _diagnose(run: Run, number: int) -> None:
    diagnosis = Diagnosis(run, number)
    str(diagnosis.verdict)
    advice(diagnosis)


def _rejections(run: Run) -> str:
    replay = run.replay()
    number, times = replay.warm_up, []
    for _ in range(21):
        number = replay.find(number + 1) or number
        times.append(best_time(partial(_diagnose, run, number), 2))
    return f"{seconds(statistics.median(times))}, worst {seconds(max(times))}"


def _shares(run: Run) -> str:
    replay = run.replay()
    table = partial(share_table, replay, replay.warm_up, 8_000)
    return seconds(best_time(table) / len(table().requests))


def _click(tab: Any, address: str, button: str, until: str) -> str:
    times = []
    for _ in range(5):
        tab.goto(address)
        settle(tab)
        times.append(tab.get_by_role("button", name=button).last.evaluate(_CLICK_UNTIL, until))
    return f"{seconds(statistics.median(times))}, the first {seconds(times[0])}"


def main() -> None:
    heading("Why", ["Job", "Usual size", "Larger", "What grows"])
    usual = Run("operator", "ksp-ff", overrides=["load=550"])
    wide = Run("operator", "ksp-ff", overrides=["slots=3200", "load=5500"])
    many = Run("operator", "ksp-ff", overrides=["k=100", "load=700"])
    whole = "Verdict, shares, blockers and tried remedies"
    row(whole, _rejections(usual), _rejections(wide), "slots and load, 10 times")
    row(whole, "", _rejections(many), "k = 100")
    row("Link shares, for each of many rejections", _shares(usual), _shares(many), "k = 100")
    carrier, germany = Run("carrier", "ksp-ff"), Run("germany50", "ksp-ff")
    times = [seconds(best_time(partial(headroom, run))) for run in (carrier, germany)]
    row("Headroom of `carrier`", *times, "germany50: 9 times the pairs")
    demand = with_demand(carrier, "Hamburg", "München", 400)
    row("One demand on `carrier`", seconds(best_time(partial(_diagnose, demand, 0))), "", "")
    with chromium() as browser, serve(stderr=subprocess.DEVNULL) as (address, _):
        tab, page = open_tab(browser), f"{address}/why?scenario=carrier&policy=ksp-ff&view=headroom"
        asked = _click(tab, page, "Can it be carried?", "Move lightpaths")
        row("On the page: that demand, from the click to its remedies", asked, "", "")
        tried = _click(tab, f"{address}/why?request=3235", "Try it", "Accepted on")
        row("On the page: *Try it*, from the click to the verdict", tried, "", "")
