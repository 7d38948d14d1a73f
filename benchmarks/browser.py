"""The dashboard as a viewer meets it, in Chromium."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Error

from benchmarks.measure import heading, row, seconds
from support.browser import chromium, free_port, open_tab, serve, settle
from xrlcore import Run
from xrlcore.locations import cache_folder

PAGES = ("Home", "Live", "Why", "Assess", "Compare", "Explain", "Network", "Studies")
STEPS = 60
_CHART = '[data-testid="stVegaLiteChart"] :is(.marks, canvas)'
# An address, what shows that its answer has come, and its scenario's slots and load.
ANSWERS = {
    "*Why*: remedies": ("why?request={rejected}", "text=Try it", 320, 560),
    "*Why*: blame in the long run": ("why?request={rejected}", "text=long run it", 320, 561),
    "*Why*: headroom on `carrier`": ("why?scenario=carrier&view=headroom", "td", 384, 180),
    "*Explain*: link shares": ("explain?plot=link", _CHART, 320, 562),
    "*Explain*: own Shapley values": ("explain?plot=feature", _CHART, 320, 563),
    "*Assess*: the first findings": ("assess?view=findings", "text=Does it meet", 320, 564),
    "*Assess*: all findings": ("assess?view=findings", "text=or more fibre?", 320, 565),
    "*Assess*: what to buy": ("assess?view=what-to-buy", "h5", 320, 566),
}
_ABANDONED = 6  # seconds after which the server drops work that nobody watches

# Clicks Step, and resolves in the frame after the one in which the picture changed.
_CLICK_TO_PAINT = """async picture => {
  const look = () => (picture.shadowRoot ?? picture).innerHTML;
  const frame = () => new Promise(requestAnimationFrame);
  const before = look(), start = performance.now();
  [...document.querySelectorAll("button")].find(b => b.innerText.includes("Step")).click();
  do await frame(); while (look() === before);
  await frame();
  return (performance.now() - start) / 1000;
}"""
_REQUEST = "Number(new URLSearchParams(location.search).get('request'))"

# Clicks a page's link, and resolves when the script has run and every chart has drawn.
_OPEN_PAGE = """async name => {
  const frame = () => new Promise(requestAnimationFrame), find = s => document.querySelector(s);
  const idle = () => find('[data-test-script-state="notRunning"]'), start = performance.now();
  const links = [...document.querySelectorAll('[data-testid="stTopNavLink"]')];
  links.find(link => link.innerText.includes(name)).click();
  while (idle() && performance.now() - start < 200) await frame();
  const undrawn = '[data-testid="stSkeleton"], [data-testid="stVegaLiteChart"]:not(:has(.marks))';
  while (!idle() || find(undrawn)) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def _megabytes(server: psutil.Process) -> str:
    return f"{server.memory_info().rss / 1e6:.0f} MB"


def _steps(tab: Any, selector: str, server: psutil.Process) -> str:
    picture = tab.locator(selector).first.evaluate_handle("e => e.getRootNode().host ?? e")
    times, before = [], sum(server.cpu_times()[:2])
    for _ in range(STEPS):
        tab.wait_for_timeout(200)
        times.append(picture.evaluate(_CLICK_TO_PAINT))
    busy = (sum(server.cpu_times()[:2]) - before) / STEPS
    return f"{seconds(statistics.median(times))}; server {seconds(busy)}"


def _bare_page(browser: Any) -> str:
    port, script = free_port(), Path(__file__).with_name("bare_page.py")
    flags = f"--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"
    command = [sys.executable, "-m", "streamlit", "run", script, *flags]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = psutil.Popen([*command, "--browser.gatherUsageStats=false"], **quiet)
    try:
        tab = open_tab(browser)
        for _ in range(100):
            with suppress(Error):
                tab.goto(f"http://127.0.0.1:{port}")
                break
            time.sleep(0.2)
        return _steps(tab, '[data-testid="stVegaLiteChart"] svg .marks, svg.marks', server)
    finally:
        server.kill()


def _start(browser: Any, **environment: str) -> str:
    tab, started = open_tab(browser), time.perf_counter()
    with serve(env=os.environ | environment, stderr=subprocess.DEVNULL) as (address, _):
        tab.goto(address)
        tab.get_by_test_id("stMetric").first.wait_for()
        figures = time.perf_counter() - started
        tab.locator("svg.map").wait_for()
        whole = time.perf_counter() - started
    tab.context.close()
    return f"{seconds(figures)}; with a live rejection {seconds(whole)}"


def _play(tab: Any, server: psutil.Process, duration: float) -> None:
    tab.get_by_role("button", name="Play").click()
    time.sleep(2)
    first, memory, started = tab.evaluate(_REQUEST), _megabytes(server), time.perf_counter()
    time.sleep(duration)
    frames = (tab.evaluate(_REQUEST) - first) / (time.perf_counter() - started)
    started = time.perf_counter()
    tab.get_by_role("button", name="Pause").click()
    tab.get_by_role("button", name="Play").wait_for()
    pause = seconds(time.perf_counter() - started)
    figures = f"{frames:.2f} frames/s; server {memory} to {_megabytes(server)}; pause {pause}"
    row(f"Play at 4 a second for {duration:.0f} s", figures)


def _ten_viewers(browser: Any, address: str, server: psutil.Process) -> None:
    tabs = [open_tab(browser) for _ in range(10)]
    for seed, tab in enumerate(tabs):
        tab.goto(f"{address}/live?seed={seed}&request={5000 + 100 * seed}")
        settle(tab)
    for _ in range(3):
        for tab in tabs:
            tab.get_by_role("button", name="Step").click()
    for seed, tab in enumerate(tabs):
        settle(tab)
        assert f"seed={seed}&request={5003 + 100 * seed}" in tab.url, tab.url
        tab.context.close()
    row("Ten viewers, each on its own seed", f"server {_megabytes(server)}")


def _answer(browser: Any, address: str, job: str, scale: int) -> str:
    """Each job has a load of its own, so that it finds nothing worked out by another."""
    page, answer, slots, load = ANSWERS[job]
    overrides = f"slots={slots * scale}", f"load={load * scale}"
    if "{rejected}" in page:
        replay = Run(overrides=overrides).replay()
        page = page.format(rejected=replay.find(replay.warm_up))
    tab, started = open_tab(browser), time.perf_counter()
    tab.goto(f"{address}/{page}" + "".join(f"&set={pair}" for pair in overrides))
    tab.locator(answer).first.wait_for(timeout=600_000)
    took = time.perf_counter() - started
    tab.context.close()
    time.sleep(_ABANDONED)
    return seconds(took)


def answers() -> None:
    heading("Answers at a new load", ["From the address", "Usual size", "Ten times the size"])
    with chromium() as browser, tempfile.TemporaryDirectory() as cache:
        Path(cache, "kernels").symlink_to(cache_folder() / "kernels")
        with serve(env=os.environ | {"XRL_CACHE": cache}, stderr=subprocess.DEVNULL) as server:
            tab = open_tab(browser)
            tab.goto(f"{server[0]}/explain")  # the server loads its libraries
            settle(tab)
            for job in ANSWERS:
                row(job, *(_answer(browser, server[0], job, scale) for scale in (1, 10)))


def main(play: float) -> None:
    heading("Dashboard", ["Job", "Result"])
    with chromium() as browser:
        with tempfile.TemporaryDirectory() as cache:
            row("First ever start, to Home's figures", _start(browser, XRL_CACHE=cache))
            row("Later starts", _start(browser, XRL_CACHE=cache))
        row("Plain: a bare page, click to painted", _bare_page(browser))
        with serve(stderr=subprocess.DEVNULL) as (address, process):
            server, tab = psutil.Process(process.pid), open_tab(browser)
            tab.goto(f"{address}/live?request=3235")
            settle(tab)
            for _ in range(2):  # the first round warms the server
                times = {}
                for page in PAGES:
                    times[page] = tab.evaluate(_OPEN_PAGE, page)
                    settle(tab)
            row("Open a page, warm", ", ".join(f"{p} {seconds(t)}" for p, t in times.items()))
            for label, query in (
                ("ten times the slots and load", "policy=ksp-ff&set=slots=3200&set=load=5000"),
                ("`priced`", "policy=priced"),
                ("`masked`", "policy=masked"),
            ):
                tab.goto(f"{address}/live?{query}")
                settle(tab)
                row(f"Live, click to painted: {label}", _steps(tab, ".live-view", server))
            _play(tab, server, play)
            _ten_viewers(browser, address, server)
