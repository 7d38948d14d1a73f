"""A run: the one value that, with a request number, names a decision for good."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from xrlcore.errors import InputError, quote, unknown, whole_number
from xrlcore.files import FileKind, check_output
from xrlcore.inputs.sources import is_file
from xrlcore.limits import MAX_SEED
from xrlcore.locations import shipped
from xrlcore.pipeline import run_inputs
from xrlcore.pipeline.storage.locate import as_argument, find_study
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study
from xrlcore.policies.own_code import DEFINED_IN
from xrlcore.policies.registry import HEURISTICS, PolicyKind, PolicyName, kind_of
from xrlcore.shell import command_line
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.policy import Policy
from xrlcore.sim.presets import PRESETS
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.sim.replay import Replay
    from xrlcore.sim.traffic import Traffic


@dataclass(frozen=True, init=False)
class Run:
    """Names, so that a URL or a command can spell it out.

    In Python it also takes a `Scenario`, a `Policy` or a `Study`, and then goes by their names.
    """

    scenario: str  # built-in name, TOML file, or a study's name or folder
    policy: str
    seed: int
    overrides: tuple[str, ...]  # KEY=VALUE
    study: str | None  # by default the scenario's own
    trace: str | None  # a file, in place of the seed's traffic
    interventions: tuple[Intervention, ...]
    objects: tuple[Scenario | Policy, ...] = field(repr=False)  # those given in place of names

    def __init__(
        self,
        scenario: str | Path | Scenario | None = None,
        policy: str | Policy = "masked",
        seed: int = 0,
        overrides: Sequence[str] = (),
        study: str | Path | Study | None = None,
        trace: str | Path | None = None,
        interventions: Sequence[Intervention | str] = (),
        objects: Sequence[Scenario | Policy] = (),
    ) -> None:
        if not isinstance(overrides, tuple | list) or any(type(o) is not str for o in overrides):
            raise InputError(f"Bad value {quote(overrides)} for 'overrides': write ('load=600',).")
        if not isinstance(policy, str | Policy):
            raise InputError(f"Bad value {quote(policy)} for 'policy': give a name or a Policy.")
        if scenario is None:
            scenario = "operator" if isinstance(policy, str) else policy.scenario
        given = [value for value in (scenario, policy) if isinstance(value, Scenario | Policy)]
        events = (
            event if isinstance(event, Intervention) else Intervention.parse(str(event))
            for event in interventions
        )
        # Each value gets one spelling: a run is the key of every cache.
        vars(self).update(
            scenario=scenario.name if isinstance(scenario, Scenario) else _text(scenario),
            policy=policy if isinstance(policy, str) else policy.name,
            seed=whole_number("seed", seed, 0, MAX_SEED),
            overrides=tuple(overrides),
            study=_text(study.folder if isinstance(study, Study) else study),
            trace=_text(trace),
            interventions=tuple(events),
            objects=(*given, *objects),
        )

    @property
    def scenario_object(self) -> Scenario | None:
        scenarios = (one for one in self.objects if isinstance(one, Scenario))
        return next((one for one in scenarios if one.name == self.scenario), None)

    @property
    def policy_object(self) -> Policy | None:
        policies = (one for one in self.objects if isinstance(one, Policy))
        return next((one for one in policies if one.name == self.policy), None)

    def open_study(self) -> Study | None:
        """Where the agents come from, if anywhere."""
        if self.study is not None:
            return run_inputs.open_study(find_study(self.study) or self.study)
        if self.scenario_object:  # a variation of a preset still has that preset's agents
            is_preset = self.scenario in PRESETS
            folder = find_study(shipped("artifacts") / self.scenario) if is_preset else None
        else:
            folder = run_inputs.own_study(self.scenario)
        return run_inputs.open_study(folder) if folder else None

    def open_scenario(self) -> Scenario:
        return run_inputs.open_scenario(
            self.scenario_object or self.scenario, self.overrides, self._stamp()
        )

    def open_policy(self) -> Policy:
        return _policy(replace(self, seed=0, trace=None, interventions=()), self._stamp())

    def kind_of(self, policy: str) -> PolicyKind:
        study = self.open_study()
        return study.settings.kind_of(policy) if study else kind_of(policy)

    def policy_names(self) -> list[str]:
        """The study's agents, then the heuristics."""
        study = self.open_study()
        return [*(study.agent_names() if study else ()), *HEURISTICS]

    def traffic(self) -> Traffic:
        """The run's one stream, from request 0."""
        from xrlcore.sim.traffic import NoTraffic, PoissonTraffic, TraceTraffic

        scenario = self.open_scenario()
        if self.trace is None:
            return (PoissonTraffic if scenario.load else NoTraffic)(scenario, self.seed)
        trace = run_inputs.open_trace(self.trace, scenario)
        return TraceTraffic(scenario, trace.requests, self.seed, trace.in_seconds)

    def file_notes(self) -> list[str]:
        """What was skipped, merged or assumed in reading the run's files."""
        scenario = self.open_scenario()
        notes = [*scenario.topology.notes, *(text for _, text in scenario.notes)]
        if self.trace is not None:
            notes += run_inputs.open_trace(self.trace, scenario).notes
        return notes

    def replay(self) -> Replay:
        """The run's replay. Callers share it, and its snapshots, while it stays in the cache."""
        from xrlcore.sim.replay import Replay

        key = self, self._stamp()
        with _replays_lock:
            replay = _replays.get(key)
        if replay is None:
            if self.interventions:
                # The nearest cached ancestor has snapshots from before the last intervention.
                replay = self._ancestor().replay().branch(self.interventions)
            else:
                replay = Replay(self.open_policy(), self.traffic())
            with _replays_lock:
                replay = _replays.setdefault(key, replay)
        return replay

    def intervene(self, event: Intervention) -> Run:
        """This run with one more intervention. The others stay with their requests."""
        others = self.interventions
        if event.kind == "inject":
            # A link that is cut at this very number is cut for the injected request too.
            others = tuple(
                old.renumbered(event.at + 1 if old.kind in ("cut", "repair") else event.at, 1)
                for old in others
            )
        return replace(self, interventions=(*others, event))

    def undo(self) -> Run:
        """This run without the intervention that was added last."""
        if not self.interventions:
            return self
        *others, last = self.interventions
        if last.kind == "inject":
            others = [old.renumbered(last.at + 1, -1) for old in others]
        return replace(self, interventions=tuple(others))

    def vary(self, **changes: Any) -> Run:
        """This run with another policy, seed or overrides, and the interventions that still apply.

        Those that name a simulated lightpath, or place a request by hand, are dropped.
        """
        if (run := replace(self, **changes)) == self:
            return self
        kept = tuple(event for event in self.interventions if event.is_general)
        return replace(run, interventions=kept)

    def overriding(self, override: str) -> Run:
        """This run with one KEY=VALUE, in place of any that it had for the key."""
        return replace(self, overrides=(*self._overrides_but(override.partition("=")[0]), override))

    def at_load(self, load: float) -> Run:
        others = self._overrides_but("load")
        run = self.vary(overrides=others)
        with suppress(InputError):  # a scenario's file may leave the load to an override
            if load == run.open_scenario().load:
                return run
        return self.vary(overrides=(*others, f"load={load:.15g}"))

    def command(self, verb: str, *extra: str) -> str:
        """The `xrl` command for this run. Empty if it holds an object, which no command can."""
        if self.scenario_object or self.policy_object:
            return ""
        words = ["xrl", verb, self.scenario]
        words += [word for pair in self.overrides for word in ("--set", pair)]
        words += ["--study", self.study] if self.study else []
        defined_in = DEFINED_IN.get(PolicyName.parse(self.policy).base)
        words += ["--define", defined_in] if defined_in else []
        words += ["--policy", self.policy, "--seed", str(self.seed)]
        words += ["--trace", self.trace] if self.trace else []
        words += [word for event in self.interventions for word in ("--do", str(event))]
        return command_line([*words, *extra])

    def check_output(self, path: Path, kind: FileKind) -> None:
        """Refuse to write over the run's own files, or over a file of another kind."""
        check_output(path, kind, filter(is_file, self._files()))

    def check_study(self) -> None:
        """Refuse overrides under which the study's stored figures were not measured."""
        asked, study = self.open_scenario(), self.open_study()
        if self.overrides and study and asked.fingerprint != study.scenario.fingerprint:
            raise InputError(
                f"The study was not made with {quote(' '.join(self.overrides))}. Leave out --set, "
                "or make one that is with `xrl run` and pass its folder as --study."
            )

    def _overrides_but(self, key: str) -> tuple[str, ...]:
        return tuple(pair for pair in self.overrides if pair.partition("=")[0].strip() != key)

    def _ancestor(self) -> Run:
        stamp = self._stamp()
        with _replays_lock:
            for kept in range(len(self.interventions) - 1, 0, -1):
                run = replace(self, interventions=self.interventions[:kept])
                if (run, stamp) in _replays:
                    return run
        return replace(self, interventions=())

    def _stamp(self) -> tuple[int, ...]:
        """Changes when a file that the run names does, so that no cache outlives it."""
        return tuple(map(run_inputs.modified, self._files()))

    def _files(self) -> list[Path]:
        """All that the run may read. Some are names of built-in things, and do not exist."""
        named = None if self.scenario_object else self.scenario
        own = run_inputs.own_study(named) if named else None
        folders = (own, self.study and find_study(self.study))
        source = None if own else named
        return [
            *(Path(name) for name in (named, self.trace) if name),
            *(Path(folder) / MANIFEST for folder in folders if folder),
            *run_inputs.files_named_in(source, self.overrides, run_inputs.modified(self.scenario)),
        ]


_replays: LRUCache[tuple[Run, tuple[int, ...]], Replay] = LRUCache(32)
_replays_lock = threading.Lock()


def _text(name: object) -> str | None:
    if isinstance(name, Path):
        return as_argument(name)
    if not isinstance(name, str | None):
        raise InputError(f"Bad value {quote(name)} for a run: give a name or a path.")
    return name


@lru_cache(maxsize=64)
def _policy(run: Run, stamp: object) -> Policy:
    from xrlcore.pipeline.subjects import make_policy

    scenario, name = run.open_scenario(), run.policy
    if run.study is not None:
        run.open_study()  # a wrong name is an error, also where the policy needs no study
    if run.policy_object:
        return run.policy_object.on(scenario)
    if name in HEURISTICS or PolicyName.parse(name).is_function:
        return make_policy(name, scenario)
    if study := run.open_study():
        return study.policy(name, scenario)
    if kind_of(name).training:
        raise InputError(
            f"No study holds the agent {name!r} for {run.scenario!r}. Train one with `xrl run` "
            "and pass its folder as --study."
        )
    raise unknown("policy", name, HEURISTICS)
