"""Each feature from Python, at its usual size and at ten times it. A case gets its own process."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.measure import best_time, heading, rate, row, run_python, seconds

Case = Callable[[int], str]
"""From the scale, 1 or 10, to the figure. Scale 0 asks for the plain baseline."""


def _simulate(
    scale: int, name: str, policy: str, grows: str, features: bool = False, **changes: Any
) -> str:
    from benchmarks.own_data import gabriel
    from benchmarks.plain import plain_ksp_ff
    from xrlcore import Run, evaluate, load_scenario
    from xrlcore.pipeline.subjects import make_policy

    scenario = load_scenario(name, **changes)
    if scale == 0:
        work = partial(plain_ksp_ff, scenario, 10_000, features)
        return rate(10_000 / best_time(work, 2)) if policy == "ksp-ff" else ""
    if scale > 1 and grows == "slots":
        scenario = scenario.replace(slots=scale * scenario.slots, load=scale * scenario.load)
    if scale > 1 and grows == "nodes":
        scenario = load_scenario(scenario, topology=gabriel(150), traffic="uniform")
    agent = (
        Run(name, policy).open_policy()
        if policy in ("masked", "priced")
        else make_policy(policy, scenario)
    )
    agent.observes |= features
    requests = (1_000_000 if agent.uses_features else 100_000) * (
        scale if grows == "requests" else 1
    )
    return rate(max(evaluate(agent, requests).requests_per_second for _ in range(3)))


def _large_or_real(scale: int, policy: str, name: str, **changes: Any) -> str:
    """`priced` is untrained here, which takes it as long. Warm-ups count as requests."""
    from xrlcore import evaluate, load_scenario
    from xrlcore.pipeline.subjects import make_policy
    from xrlcore.policies.cost.priced import Priced
    from xrlcore.sim.traffic import PoissonTraffic

    if scale == 0:
        return ""
    scenario = load_scenario(name, **changes)
    scenario = scenario.replace(slots=scale * scenario.slots, load=scale * scenario.load)
    agent = Priced(policy, scenario) if policy == "priced" else make_policy(policy, scenario)
    requests = (1_000_000 if agent.uses_features else 50_000) // scale
    result = evaluate(agent, requests, traffic=PoissonTraffic(scenario))
    return rate(result.requests_per_second)


def _gym_step(scale: int) -> str:
    from xrlcore.envs.gym_env import RmsaEnv

    if scale == 0:
        return _simulate(0, "operator", "ksp-ff", "", features=True)
    env = RmsaEnv(slots=320 * scale, load=500 * scale)
    env.reset(seed=0)
    return rate(50_000 / best_time(lambda: [env.step(n % 2)[1] for n in range(50_000)]))


def busiest_link(batch: Any) -> dict[str, Any]:
    """The extra feature of docs/variants.md."""
    return {"busiest link": (batch.crosses * batch.use[:, None]).max(axis=2)}


def _train(scale: int, recipe: str = "tuned", steps: int = 2**20, features: Any = None) -> str:
    from xrlcore import Variant, load_scenario
    from xrlcore.envs.episodes import ready_variant
    from xrlcore.pipeline.execution.plan import tasks_of
    from xrlcore.pipeline.settings import StudySettings
    from xrlcore.pipeline.steps.train_ppo import train
    from xrlcore.pipeline.task import Subject, Work

    if scale == 0 and (recipe != "tuned" or features):
        return ""
    if scale == 0:
        from sb3_contrib import MaskablePPO

        from xrlcore.envs.gym_env import RmsaEnv

        return rate(4096 / best_time(lambda: MaskablePPO("MlpPolicy", RmsaEnv()).learn(4096), 1))
    scenario = load_scenario("operator", slots=320 * scale, load=500 * scale)
    variant = ready_variant(Variant("timed", base="masked", features=features), scenario)
    settings = StudySettings(variants=[variant], recipe=recipe, steps=steps)
    task = tasks_of(Subject("timed", 0), scenario, settings)["train"]
    return rate(steps / best_time(lambda: train(Work(task)), 2))


def _collect(scale: int) -> str:
    from xrlcore import Run
    from xrlcore.attribution.dataset import collect_decisions

    policy, rows = Run().open_policy(), 240_000 * scale
    return rate(rows / best_time(lambda: collect_decisions(policy, rows), 2)) if scale else ""


def _fit(scale: int) -> str:
    from xrlcore import Run
    from xrlcore.attribution.dataset import collect_decisions
    from xrlcore.pipeline.methods import GRID_SEARCH
    from xrlcore.pipeline.steps.fit import fit_target
    from xrlcore.progress import silent

    if scale == 0:
        return ""
    rows = collect_decisions(Run().open_policy(), 15_000 * scale)
    return seconds(best_time(lambda: fit_target(rows, "outcome", GRID_SEARCH, silent), 1))


def _own_shapley(scale: int, name: str) -> str:
    from benchmarks.shapley import kernel_shap
    from xrlcore import Run
    from xrlcore.attribution.dataset import TEST_SEEDS, collect_decisions
    from xrlcore.attribution.shapley import explainer_of
    from xrlcore.pipeline.steps.own_shapley import explain_decisions
    from xrlcore.progress import silent

    policy = Run(name, "allowed").open_policy()
    rows = collect_decisions(policy, 48_000, seeds=TEST_SEEDS)
    if scale == 0:  # shap's Kernel SHAP, with its default number of coalitions
        background = explainer_of(policy).background
        plain = partial(kernel_shap, policy, rows.features[0], background, 2104)
        return rate(1 / best_time(plain, 2))
    count = 200 * scale
    return rate(count / best_time(lambda: explain_decisions(policy, rows, count, silent), 1))


def _link_shares(scale: int) -> str:
    from xrlcore import Run
    from xrlcore.diagnosis.link_summary import link_summary

    if scale == 0:
        return ""
    link_summary(Run(seed=1), 10)  # loads the kernels
    return seconds(best_time(lambda: link_summary(Run(), 400 * scale), 1))


def _tree_shap(scale: int) -> str:
    from xrlcore import Run, explanations

    found = explanations(Run())
    rows = found.rows.features[: 100 * max(scale, 1)]
    if scale == 0:  # scikit-learn's default forest, through shap
        import shap
        from sklearn.ensemble import RandomForestClassifier

        from xrlcore.attribution.dataset import collect_decisions

        data = collect_decisions(Run().open_policy(), 30_000)
        forest = RandomForestClassifier().fit(data.features, data.labels("outcome"))
        explainer = shap.TreeExplainer(forest)
        return rate(
            20 / best_time(lambda: explainer.shap_values(rows[:20], check_additivity=False), 1)
        )
    return rate(len(rows) / best_time(lambda: found.surrogate.shap(rows), 2))


def _assess(scale: int, question: str) -> str:
    import xrlcore

    if scale == 0:
        return ""
    run = xrlcore.Run(overrides=[f"slots={320 * scale}", f"load={560 * scale}"])
    started = time.process_time()
    getattr(xrlcore, question)(run)
    return seconds(time.process_time() - started)


def _seek(scale: int) -> str:
    from xrlcore import Run

    if scale == 0:
        return ""
    replay, number = Run().replay(), 1_000_000 * scale
    replay.moment(0)
    first = best_time(lambda: replay.moment(number), 1)
    return f"{seconds(first)}, then {seconds(best_time(lambda: replay.moment(number - 1), 1))}"


CASES: dict[str, tuple[str, Case]] = {
    "KSP-FF on `deeprmsa`": ("requests", lambda s: _simulate(s, "deeprmsa", "ksp-ff", "requests")),
    "KSP-FF on `operator`": ("nodes", lambda s: _simulate(s, "operator", "ksp-ff", "nodes")),
    "KSP-FF, 320 slots per direction, 1100 Erlang": (
        "slots, load",
        lambda s: _simulate(s, "deeprmsa", "ksp-ff", "slots", slots=320, load=1100),
    ),
    "KSP-FF with all 28 features, `paper`": (
        "slots, load",
        lambda s: _simulate(s, "paper", "ksp-ff", "slots", features=True),
    ),
    "`masked` on `operator`": (
        "requests",
        lambda s: _simulate(s, "operator", "masked", "requests"),
    ),
    "`priced` on `deeprmsa`": (
        "requests",
        lambda s: _simulate(s, "deeprmsa", "priced", "requests"),
    ),
    **{
        f"`{policy}` on `{name}`, {load} Erlang": (
            "slots, load",
            partial(_large_or_real, policy=policy, name=name, load=load),
        )
        for name, load, policies in (
            ("carrier", 180, ("ksp-ff", "priced", "mscl")),
            ("germany50", 654, ("priced", "mscl")),
        )
        for policy in policies
    },
    "One Gymnasium env, `step`": ("slots, load", _gym_step),
    "MaskablePPO training steps": ("slots, load", _train),
    "The same, `per-route`": ("slots, load", partial(_train, recipe="per-route")),
    "The same, `optical-rl-gym`": (
        "slots, load",
        partial(_train, recipe="optical-rl-gym", steps=2**13),
    ),
    "The same, with an extra feature": (
        "slots, load",
        partial(_train, steps=2**18, features=busiest_link),
    ),
    "Collect rows": ("rows", _collect),
    "Search and fit three families, 15,000 rows": ("rows", _fit),
    "Own Shapley rows, `operator`": ("rows", lambda s: _own_shapley(s, "operator")),
    "Own Shapley rows, `paper`": ("rows", lambda s: _own_shapley(s, "paper")),
    "Link shares of 400 rejections": ("rejections", _link_shares),
    "TreeSHAP rows, every class": ("rows", _tree_shap),
    "`assess` of `masked`, CPU time": ("slots, load", partial(_assess, question="assess")),
    "`plan` to 1%, CPU time": ("slots, load", partial(_assess, question="plan")),
    "Open request 1,000,000, then its neighbour": ("requests", _seek),
}


def main() -> None:
    heading(
        "Library",
        ["Job, one core", "Plain", "Usual size", "Ten times the size", "What grows", "Peak MB"],
    )
    for name, (grows, _) in CASES.items():
        runs = [run_python("-m", "benchmarks.library", name, scale) for scale in (0, 1, 10)]
        memory = ", ".join(f"{run.megabytes:.0f}" for run in runs[1:])
        row(name, *(run.output.strip() for run in runs), grows, memory)


if __name__ == "__main__":
    print(CASES[sys.argv[1]][1](int(sys.argv[2])))
