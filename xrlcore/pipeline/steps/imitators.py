"""The paper's contest between the three families of surrogates, at every checkpoint."""

from xrlcore.attribution.dataset import collect_decisions
from xrlcore.attribution.fidelity import fidelity
from xrlcore.attribution.results import FamilyFit, Fit
from xrlcore.attribution.surrogates import fit_surrogate
from xrlcore.pipeline.subjects import checkpoints, policy_of
from xrlcore.pipeline.task import Output, Work


def imitators(work: Work) -> Output:
    """With no search: each family takes its grid's first values, and the test runs are its fold."""
    steps, fits = checkpoints(work.inputs["train"]), {}
    for step in steps:
        train, test = collect_decisions(policy_of(work, step), work.options["rows"]).split()
        families = {}
        for family, grid in work.options["search"].grids.items():
            parameters = {name: values[0] for name, values in grid.items()}
            model = fit_surrogate(family, train.features, train.action, **parameters)
            tested = fidelity(test.action, model.predict(test.features), test.k)
            families[family] = FamilyFit(parameters=parameters, folds=[tested], test=tested)
        fits[step] = Fit.of(families)
        work.report(len(fits) / len(steps))
    return Output(fits)
