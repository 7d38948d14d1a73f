"""Keeps only the final agent of the later seeds of `paper`, so that artifacts/ stays under 40 MB.

Their early checkpoints' figures stay. A step that needs those agents again retrains them.
"""

from functools import partial
from operator import contains

from xrlcore.pipeline.execution.plan import plan
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.subjects import checkpoint_file

study = Study("paper")
for task in plan(study.scenario, study.settings):
    if task.step == "train" and task.subject.seed:
        kept = checkpoint_file(study.checkpoints(task.subject)[-1]), task.result_file
        store.thin_result(study.folder, task, partial(contains, kept))
