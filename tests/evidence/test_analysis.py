"""Intervals, seeds against variants, and the rules for the paper's claims, on invented figures."""

from itertools import product

import numpy as np
import pytest

from xrlcore.attribution.choices import FAMILIES, TARGETS
from xrlcore.attribution.results import FamilyFit, Fidelity, Fit, ShapSummary
from xrlcore.intervals import mean_interval
from xrlcore.pipeline.evidence.blocking import pooled
from xrlcore.pipeline.evidence.importance import effective_routes, shares
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.agents import checkpoint_stages, final_stage
from xrlcore.pipeline.evidence.paper.claims import FEATURE_6, paper_claims
from xrlcore.pipeline.evidence.rivals import route_list_effect, standings
from xrlcore.pipeline.evidence.seeds import contrast
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps import table
from xrlcore.pipeline.steps.results import Checkpoint, RejectReasons, Score
from xrlcore.pipeline.task import Subject
from xrlcore.policies.registry import VARIANTS
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.headlines import route_list_sentence
from xrlcore.report.study.sections import features
from xrlcore.report.study.sections.seeds import pairs
from xrlcore.sim.features import FeatureTable

RNG = np.random.default_rng(0)


def agents(seeds=3):
    return [Subject(*agent) for agent in product(VARIANTS, range(seeds))]


def score(blocking):
    streams = blocking + RNG.normal(0, 1e-3, 10)
    _, low, high = mean_interval(streams)
    return Score(
        requests=1000,
        blocking=streams.mean(),
        ci95=[low, high],
        stream_blocking=streams.tolist(),
        route_use=(RNG.dirichlet([50] * 5) * (1 - blocking)).tolist(),
        bitrate_blocking=blocking,
        verdicts={"accepted": 1 - blocking, "no_room": blocking, "wrong_route": 0, "declined": 0},
    )


SCORES = {agent: score(0.3) for agent in agents()}


def summary(importance, scale=1):
    sizes = [(scale * (importance + RNG.uniform(0, 0.01, 28))).tolist()]
    one = ShapSummary.model_construct(family="lightgbm", importance=dict.fromkeys(FAMILIES, sizes))
    return dict.fromkeys(TARGETS, one)


def fit(winner, accuracy):
    fold = Fidelity.model_construct(
        accuracy=accuracy, macro_f1=accuracy, rows=[99, 0], precision=[1, None]
    )
    family = FamilyFit(parameters={}, folds=[fold], test=fold)
    return {"action": Fit(chosen=winner, families=dict.fromkeys(FAMILIES, family))}


def checkpoint(features, sign, step=100, follows=0.9):
    """These features lead. With sign 1, their high values push towards reject."""
    size = np.where(np.isin(range(28), features), 1.0, 0.001 / np.arange(1, 29))
    push = np.isin(range(28), features) * float(sign)
    ends = {"importance": size.tolist(), "high": push.tolist(), "low": (-push).tolist()}
    reject = RejectReasons(drawn=True, share=0.1, spare=0.9, follows=follows, **ends)
    return Checkpoint.model_construct(step=step, reject=reject)


def invent(**steps):
    figures = Measurements(Run("deeprmsa-cost239"))
    figures.settings = StudySettings()
    for step, contents in steps.items():
        figures.add(getattr(table, step.upper()), contents)
    return figures


def verdicts(figures):
    return {claim.name: claim.verdict for claim in paper_claims(final_stage(figures))}


def test_the_pooled_interval_covers_the_truth_when_seeds_share_their_traffic():
    covered = 0
    for _ in range(400):
        streams = RNG.normal(0, 1, (3, 1)) * 0.3 + RNG.normal(0, 1, 10)
        interval = pooled([mean_interval(seed) for seed in streams])
        covered += not interval.excludes_zero
    assert covered >= 0.94 * 400


def test_an_agent_is_set_against_a_heuristic_with_the_same_freedom():
    rates = {"ksp-ff": 0.04, "ff-ksp": 0.03, "mscl": 0.02, "priced": 0.02, "mine": 0.01}
    found = standings(invent(score={Subject(name): score(rate) for name, rate in rates.items()}))
    rivals = {standing.policy: standing.rival and standing.rival.policy for standing in found}
    assert rivals == {"mine": "ff-ksp", "priced": "mscl"} | dict.fromkeys(list(rates)[:3])
    assert found[0].difference.mean == pytest.approx(-0.02, abs=2e-3)


def test_seeds_are_told_from_variants():
    def points(by_variant, by_seed, seeds=3):
        centres = {name: RNG.normal(0, by_variant, 28) for name in VARIANTS}
        luck = RNG.normal(0, by_seed, (seeds, 28))
        return {a: centres[a.name] + luck[a.seed] + RNG.normal(0, 0.1, 28) for a in agents(seeds)}

    assert contrast(points(1, 0)).verdict == "variant"
    assert contrast(points(1, 0)).p_value == pytest.approx(1 / 36)
    assert contrast(points(1, 0, seeds=2)).verdict == "unclear"
    assert contrast(points(1, 0, seeds=1)) is None
    alarms = [contrast(points(0, by_seed)).verdict for by_seed in [0, 1] * 20]
    assert alarms.count("seed") >= 36
    assert contrast({agent: [0, 1] for agent in agents()}).verdict == "seed"


def test_raw_shap_sizes_do_not_count_as_a_difference():
    pattern = RNG.uniform(0, 1, 28)
    scales = dict(zip(VARIANTS, (1, 10, 100), strict=True))
    figures = invent(
        explain={agent: summary(pattern, scales[agent.name]) for agent in agents()},
        score={agent: score(0.3) for agent in agents()},
    )
    assert verdicts(figures)["Variants differ"] == "does not hold"
    sections = pairs(figures, Choices())
    assert "The seed is enough" in sections[-1].answer
    for section in [*sections, *features.importance(figures, Choices())]:
        assert section.parts[0].figure.to_dict()
    assert len(sections) == 3


def test_evenness_counts_routes():
    assert effective_routes(np.ones(28), FeatureTable(5)) == pytest.approx(5)
    assert effective_routes(np.eye(28)[FEATURE_6], FeatureTable(5)) == pytest.approx(1)
    assert not shares(np.zeros(28)).any()


def world(as_in_the_paper, seeds=3):
    peaked, sign = np.eye(28)[FEATURE_6], 1 if as_in_the_paper else -1
    flat = 1 - peaked
    patterns = {"allowed": peaked, "penalized": np.eye(28)[3], "masked": flat}
    rates = {"allowed": 0.375, "penalized": 0.375, "masked": 0.359}
    if not as_in_the_paper:
        patterns = {"allowed": flat, "penalized": flat, "masked": peaked}
        rates["masked"] = 0.375
    rejects = {
        "allowed": [checkpoint([6], -1), checkpoint([16], 1)] if sign > 0 else [checkpoint([0], 1)],
        "penalized": [checkpoint([6, 8], sign)],
        "masked": [checkpoint([3, 6] if as_in_the_paper else [0, 1], 1)],
    }
    fitted = fit("random_forest", 0.9) if as_in_the_paper else fit("xgboost", 0.6)
    return invent(
        score={agent: score(rates[agent.name]) for agent in agents(seeds)},
        explain={agent: summary(patterns[agent.name]) for agent in agents(seeds)},
        fit=dict.fromkeys(agents(seeds), fitted),
        maturity={agent: rejects[agent.name] for agent in agents(seeds)},
    )


def test_every_claim_can_hold_and_can_fail():
    true, false = verdicts(world(True)), verdicts(world(False))
    assert (
        true.pop("Penalty") == false.pop("Penalty") == "cannot tell"
    )  # it is not the paper's load
    assert false.pop("Variants differ") == "holds"
    assert set(true.values()) == {"holds"}
    assert set(false.values()) == {"does not hold"}
    assert "-60" in paper_claims(final_stage(world(True)))[0].measured.replace("-59.9", "-60")


def test_a_verdict_follows_the_checkpoints():
    def at(step, blocking):
        reasons = {"accuracy": 1, "importance": [1] * 28, "reject": None}
        return Checkpoint(step=step, **dict(score(blocking)), **reasons)

    rates = {"allowed": 0.40, "penalized": 0.40, "masked": 0.37}
    maturity = {one: [at(0, 0.9), at(10, rates[one.name]), at(20, 0.37)] for one in agents()}
    stages = checkpoint_stages(invent(maturity=maturity))
    masking = {step: paper_claims(stage)[1].verdict for step, stage in stages.items()}
    assert masking == {10: "holds", 20: "does not hold"}


def test_one_seed_or_none_decides_nothing_about_a_variant():
    decided = {name for name, verdict in verdicts(world(True, 1)).items() if verdict == "holds"}
    assert decided == {"Best imitator", "Fidelity"}  # these have three agents behind them
    assert set(verdicts(invent()).values()) == {"cannot tell"}
    assert verdicts(Measurements(Run("paper")))["Penalty"] == "calibrated, not tested"


def test_a_push_too_small_to_see_is_no_inset():
    figures = invent(
        score=SCORES, maturity={agent: [checkpoint([6, 8], 0.1)] for agent in agents()}
    )
    assert verdicts(figures)["Inset III"] == "does not hold"


@pytest.mark.parametrize("worthless", [{"step": 0}, {"follows": 0.1}])
def test_random_weights_and_fitted_noise_are_no_evidence(worthless):
    figures = invent(
        score=SCORES, maturity={agent: [checkpoint([6, 8], 1, **worthless)] for agent in agents()}
    )
    claim = next(claim for claim in paper_claims(final_stage(figures)) if claim.name == "Inset IV")
    assert claim.verdict == "cannot tell"
    assert "absent" in claim.measured


def test_the_route_list_s_part_is_told_from_that_of_learning():
    rates = {"ksp-ff": 0.04, "ff-ksp": 0.03, "ksp-ff-hops": 0.01, "masked": 0.02}
    measured = invent(score={Subject(name): score(rate) for name, rate in rates.items()})
    assert standings(measured)[1].rival.policy == "ksp-ff-hops"
    effect = route_list_effect(measured)
    assert [one.policy for one in effect[:4]] == ["ksp-ff", "ksp-ff-hops", "ff-ksp", "masked"]
    assert f"against {effect.heuristic.value.mean:.2%} for the best" in route_list_sentence(effect)
