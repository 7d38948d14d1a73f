"""Step 2: record what a policy sees and does, on traffic that no agent trained on."""

from __future__ import annotations

import io
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from xrlcore.pipeline.agents import policy_of
from xrlcore.pipeline.settings import Target
from xrlcore.pipeline.task import Files, Work
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warm_up
from xrlcore.sim.features import action_masks, feature_names
from xrlcore.sim.layout import ACCEPTED, VERDICTS, Array
from xrlcore.sim.policy import Policy
from xrlcore.sim.simulator import Log, Simulator
from xrlcore.sim.traffic import PoissonTraffic

if TYPE_CHECKING:
    import pyarrow as pa

# Each traffic seed is one independent run, which the dashboard can reopen at any request.
RUN_SEEDS = range(1001, 1016)
TEST_SEEDS = RUN_SEEDS[-3:]  # a fifth
ROWS_FILE = "decisions.parquet"


@dataclass(frozen=True)
class Decisions:
    """One row a decision. `seed` and `request` name it."""

    seed: Array
    request: Array
    action: Array
    verdict: Array  # position in VERDICTS
    features: Array
    probabilities: Array

    def __len__(self) -> int:
        return len(self.seed)

    def __getitem__(self, rows: Array | slice) -> Decisions:
        return Decisions(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def k(self) -> int:
        return int(self.probabilities.shape[1]) - 1

    @property
    def rejected(self) -> Array:
        return np.asarray(self.verdict != ACCEPTED)

    def labels(self, target: Target) -> Array:
        return target_labels(target, self.action, self.rejected, self.k)

    def split(self) -> tuple[Decisions, Decisions]:
        """80% and 20%, by whole runs: neighbouring requests share a network state."""
        is_test = np.isin(self.seed, TEST_SEEDS)
        return self[~is_test], self[is_test]

    def table(self) -> pa.Table:
        import pyarrow as pa

        columns = {"seed": self.seed, "request": self.request, "action": self.action}
        columns["verdict"] = pa.array(VERDICTS).take(self.verdict)
        columns |= zip(feature_names(self.k), self.features.T, strict=True)
        columns |= {f"p_{action}": values for action, values in enumerate(self.probabilities.T)}
        return pa.table(columns)

    @classmethod
    def from_table(cls, table: pa.Table) -> Decisions:
        from pyarrow import array, compute

        actions = [name for name in table.column_names if name.startswith("p_")]
        return cls(
            **{name: table[name].to_numpy() for name in ("seed", "request", "action")},
            verdict=compute.index_in(table["verdict"], array(VERDICTS)).to_numpy(),
            features=matrix(table, feature_names(len(actions) - 1)),
            probabilities=matrix(table, actions),
        )


def target_labels(target: Target, action: Array, rejected: Array, k: int) -> Array:
    """`action` is what the policy chose. `outcome` calls whatever was not carried a rejection."""
    return action if target == "action" else np.where(rejected, k, action)


def matrix(table: pa.Table, columns: list[str]) -> Array:
    return np.column_stack([table[name].to_numpy() for name in columns])


def to_parquet(table: pa.Table, split_bytes: list[str] | None = None) -> bytes:
    """`split_bytes` names float columns with many values, which compress better that way."""
    from pyarrow import parquet

    buffer = io.BytesIO()
    parquet.write_table(
        table,
        buffer,
        compression="zstd",
        compression_level=9,
        use_dictionary=[name for name in table.column_names if name not in (split_bytes or ())],
        use_byte_stream_split=split_bytes or False,
        write_statistics=False,
    )
    return buffer.getvalue()


def from_parquet(data: bytes) -> pa.Table:
    from pyarrow import BufferReader, parquet

    return parquet.ParquetFile(BufferReader(data)).read(use_threads=False)


def collected(files: Files) -> Decisions:
    """The data set in a collect step's files."""
    return Decisions.from_table(from_parquet(files[ROWS_FILE]))


def collect_decisions(policy: Policy, rows: int, progress: Progress = silent) -> Decisions:
    """About `rows` decisions, an equal share from each run after its warm-up."""
    each, logs = -(-rows // len(RUN_SEEDS)), []
    for index, seed in enumerate(RUN_SEEDS):
        simulator, traffic = Simulator.for_policy(policy), PoissonTraffic(policy.scenario, seed)
        warm_up(simulator, policy, traffic)
        logs += [log.select(0) for log in chunks(simulator, policy, traffic, each, features=True)]
        progress((index + 1) / len(RUN_SEEDS))
    seen = (log.features for log in logs)
    probabilities = [policy.probabilities(rows, action_masks(rows)).astype("f4") for rows in seen]
    log = Log.join(logs)
    return Decisions(
        seed=np.repeat(RUN_SEEDS, each),
        request=np.tile(policy.scenario.warm_up + np.arange(each), len(RUN_SEEDS)),
        action=log.decisions["action"].astype(np.int64),
        verdict=log.decisions["verdict"].astype(np.int64),
        features=log.features,
        probabilities=np.concatenate(probabilities),
    )


def collect(work: Work) -> Files:
    decisions = collect_decisions(policy_of(work), work.options["rows"], work.report)
    return {ROWS_FILE: to_parquet(decisions.table())}
