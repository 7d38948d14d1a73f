"""A study that is yet to start: where it would go, how long it would take, and its command."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from xrlcore.errors import InputError
from xrlcore.locations import study_folders, user_studies
from xrlcore.pipeline.execution.jobs import check_room, look, resume
from xrlcore.pipeline.execution.plan import estimate, plan
from xrlcore.pipeline.execution.run_study import NEEDS_TRAIN, can_train
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import OPTIONS, StudySettings
from xrlcore.pipeline.storage import store
from xrlcore.policies.registry import first_fit_heuristics
from xrlcore.shell import command_line
from xrlcore.threads import core_count


@dataclass(frozen=True)
class Proposal:
    """A study that is yet to start. `scenario` and `overrides` are as in a `Run`."""

    name: str
    scenario: str = "operator"
    overrides: tuple[str, ...] = ()
    settings: StudySettings = field(default_factory=StudySettings)

    @property
    def _run(self) -> Run:
        return Run(self.scenario, overrides=self.overrides)

    def _own_folder(self) -> Path | None:
        """A network that the user saved, and has not trained on yet, is trained where it is."""
        folder = user_studies() / self.name
        is_same = self.name == self.scenario == suggested_name(self.scenario)
        return folder if is_same and not self.overrides and look(folder).state == "new" else None

    @property
    def folder(self) -> Path:
        """Where it would go if it started now."""
        return self._own_folder() or store.free_study_folder(self.name)

    def seconds(self) -> float:
        """An estimate for this machine."""
        scenario = self._run.open_scenario()
        settings = self.settings.for_network(len(scenario.topology.nodes))
        return estimate(plan(scenario, settings), core_count())

    def command(self, out: str | None = None) -> str:
        """The `xrl run` that makes the same study, in its folder or in `out`."""
        words = ["xrl", "run", self.scenario]
        words += [word for pair in self.overrides for word in ("--set", pair)]
        return command_line(
            [*words, *setting_options(self.settings), "--out", out or str(self.folder)]
        )

    def start(self) -> Path:
        """Make the study's folder, and set its job going."""
        if self.settings.definitions and not can_train():
            raise InputError(NEEDS_TRAIN)
        check_room()
        scenario, source = self._run.open_scenario(), self._run.open_study()
        if folder := self._own_folder():
            with store.locked(folder):
                store.write_manifest(folder, scenario, self.settings, ())
        else:
            folder = store.new_study_folder(self.name)
            store.create_study(folder, scenario, self.settings, source)
        resume(folder)
        return folder


def setting_options(settings: StudySettings) -> list[str]:
    """The shortest options of `xrl run` that give these settings."""

    def options(base: StudySettings) -> list[str]:
        words = []
        for key in OPTIONS:
            value, option = getattr(settings, key), key.replace("_", "-")
            if value == getattr(base, key):
                continue
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            elif isinstance(value, tuple):
                words += [f"--{option}", ",".join(map(str, value)) or "none"]
            else:
                words += [f"--{option}", str(value)]
        return words

    usual = StudySettings(recipe=settings.recipe)
    recipe = [] if settings.is_recipe_open else ["--recipe", settings.recipe.name]
    return recipe + min(options(usual), ["--quick", *options(usual.quick())], key=len)


def suggested_name(scenario: str) -> str:
    """A saved network keeps its name."""
    is_saved = study_folders().get(scenario) == user_studies() / scenario
    return scenario if is_saved else f"my-{Path(scenario).stem}"


def explainable(run: Run) -> list[str]:
    """What a study of this run's scenario can explain beside the agents that it trains."""
    study = run.open_study()
    return [*(study.imported_seeds() if study else ()), *first_fit_heuristics()]
