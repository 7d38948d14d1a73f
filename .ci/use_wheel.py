"""Uses an installed xrlcore as a newcomer would. Takes the folder of its environment."""

import json
import subprocess
import sys
from pathlib import Path

import psutil

from support.browser import chromium, open_tab, serve, settle

PAGES = {
    "": "Why was this request rejected?",
    "live": "Spectrum.",
    "why": "Route 1",
    "assess": "Who is refused?",
    "compare": "masked",
    "explain": "has the largest share",
    "network": "22 links",
    "studies": ".[train]",
}

programs = Path(sys.argv[1]) / "bin"
assert subprocess.run([programs / "python", "-c", "import torch"], capture_output=True).returncode

with serve(python=str(programs / "python")) as (address, server), chromium() as browser:
    for page, text in PAGES.items():
        tab = open_tab(browser)
        tab.goto(f"{address}/{page}")
        settle(tab)
        tab.get_by_text(text).locator("visible=true").first.wait_for()
        assert not tab.problems, tab.problems
        assert not tab.get_by_test_id("stAlertContentError").count(), page
        assert tab.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        tab.context.close()
    sockets = psutil.Process(server.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}

why = [programs / "xrl", "why", "operator", "--policy", "masked", "--request", "4000", "--json"]
assert json.loads(subprocess.check_output(why))["routes"]
print(f"The wheel serves all {len(PAGES)} pages, and answers xrl why.")
