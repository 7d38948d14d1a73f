"""A real server and a real Chromium, for tests, benchmarks and screenshots."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(*arguments, port=None, python=sys.executable, **options):
    """Run `xrl dashboard`. Yields its address and its process."""
    port = port or free_port()
    command = [python, "-m", "xrlcore", "dashboard", "--no-browser", "--port", str(port)]
    server = subprocess.Popen([*command, *arguments], stdout=subprocess.DEVNULL, **options)
    address = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(1200):
            assert server.poll() is None, "the dashboard stopped"
            with contextlib.suppress(OSError), direct.open(f"{address}/_stcore/health", timeout=1):
                break
            time.sleep(0.05)
        yield address, server
    finally:
        server.kill()
        server.wait()


@contextlib.contextmanager
def chromium():
    """The Chromium that CHROMIUM names or PATH has; else the one that Playwright installed."""
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


def open_tab(browser, width=1440, height=900, dark=False):
    """A new viewer. `tab.problems` gathers script errors and requests to other hosts."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
    )
    tab = context.new_page()
    tab.set_default_timeout(90_000)
    tab.problems = []

    def is_outside(url):
        return urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname != "127.0.0.1"

    def refuse(route):
        tab.problems.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(is_outside, refuse)
    tab.on("pageerror", lambda error: tab.problems.append(f"script error: {error}"))
    return tab


def settle(tab, slow_parts=True):
    """Wait until the script has run and, unless told otherwise, no progress bar is left."""
    idle = '[data-testid="stApp"][data-test-script-state="notRunning"]'
    busy = '[data-testid="stSkeleton"]' + (', [data-testid="stProgress"]' if slow_parts else "")
    tab.wait_for_selector('[data-testid="stTopNavLink"]')
    for _ in range(2):
        tab.wait_for_timeout(150)
        tab.wait_for_function(
            "([idle, busy]) => document.querySelector(idle) && !document.querySelector(busy)",
            arg=[idle, busy],
        )
    errors = tab.locator('[data-testid="stException"]').all_inner_texts()
    assert not errors, errors


def query(tab, key):
    return parse_qs(urlsplit(tab.url).query)[key][0]


def click(tab, name):
    tab.get_by_role("button", name=name).first.click()
    settle(tab)


def choose(tab, label, option):
    tab.get_by_role("combobox", name=label).click()
    tab.get_by_role("option", name=option, exact=True).click()
    settle(tab)


def go_to(tab, name):
    tab.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    settle(tab, slow_parts=False)


def unreadable(tab):
    """The texts that are too small, cut short or overprinted."""
    return tab.evaluate(Path(__file__).with_name("unreadable.js").read_text(encoding="utf-8"))
