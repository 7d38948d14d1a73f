"""Default `masked` against the best first-fit heuristic on its own routes.

python -m benchmarks.other_networks germany50 nobel-eu cost266 janos-us CORONET.json
"""

import sys
import tempfile

from xrlcore import StudySettings, run_study
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import route_list_effect
from xrlcore.pipeline.execution.workers import LocalWorkers
from xrlcore.text import percent

if __name__ == "__main__":
    for network in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            settings, steps = StudySettings(variants=["masked"]), ["train", "score"]
            study = run_study(network, folder, settings, steps=steps, workers=LocalWorkers(1))
            effect = route_list_effect(Measurements(study))
        assert effect is not None
        assert effect.agent is not None
        agent, rival = effect.agent.value.mean, effect.heuristic.value.mean
        print(
            f"| {network} | {len(study.scenario.topology.nodes)} | {study.scenario.load:g} "
            f"| {percent(rival)} ({effect.heuristic.policy}) | {percent(agent)} "
            f"| {1 - agent / rival:.0%} |"
        )
