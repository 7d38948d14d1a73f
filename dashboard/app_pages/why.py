"""Why: one decision explained, every decision in a table, and where rejections concentrate."""

from ui import changes, fields, show, state
from ui.run_bar import run_bar
from ui.why import controls
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings

run = run_bar()
bar = fields.form("request", horizontal=True, vertical_alignment="center", gap="xsmall")
with bar:
    view = show.views(["This decision", "All decisions", "Hot spots"])
moment = state.moment()

if view == "This decision":
    from ui.why import present, reasoning

    findings = Findings(Diagnosis(run, moment.number))
    with bar:
        controls.find_request()
        controls.what_if(findings.diagnosis)
        controls.share(findings)
        controls.scroll_to_answer(findings.diagnosis)
    present.show_present(findings.diagnosis)
    reasoning.show_reasoning(findings)
else:
    from ui.why import overview

    with bar:
        stretch = overview.choose_stretch(run.replay(), moment.number)
    changes.banner()
    if view == "All decisions":
        overview.show_decisions(run, stretch)
    else:
        overview.show_hot_spots(run, stretch)
