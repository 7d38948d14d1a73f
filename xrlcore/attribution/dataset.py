"""What a policy sees and does, on traffic that no agent trained on, as a data set."""

from __future__ import annotations

import io
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xrlcore.attribution.choices import Target
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warm_up
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, DECLINED, VERDICTS, Array
from xrlcore.sim.simulator import Log, Simulator
from xrlcore.sim.traffic import PoissonTraffic

if TYPE_CHECKING:
    import pyarrow as pa

# Each traffic seed is one independent run, which the dashboard can reopen at any request.
RUN_SEEDS = range(1001, 1016)
TEST_SEEDS = RUN_SEEDS[-3:]  # a fifth
MIN_REJECTIONS = 500  # in a sample to explain


@dataclass(frozen=True)
class Decisions:
    """One row a decision. `seed` and `request` name it."""

    seed: Array
    request: Array
    action: Array
    verdict: Array  # position in VERDICTS
    features: Array
    probabilities: Array
    columns: FeatureTable

    def __len__(self) -> int:
        return len(self.seed)

    def __getitem__(self, rows: Array | slice) -> Decisions:
        arrays = {name: value for name, value in vars(self).items() if name != "columns"}
        return replace(self, **{name: array[rows] for name, array in arrays.items()})

    @property
    def k(self) -> int:
        return self.columns.k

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
        columns |= zip(self.columns.names, self.features.T, strict=True)
        columns |= {f"p_{action}": values for action, values in enumerate(self.probabilities.T)}
        return pa.table(columns)

    @classmethod
    def from_table(cls, table: pa.Table) -> Decisions:
        from pyarrow import array, compute

        names = table.column_names
        columns = FeatureTable.named(names[names.index("verdict") + 1 : names.index("p_0")])
        return cls(
            **{name: table[name].to_numpy() for name in ("seed", "request", "action")},
            verdict=compute.index_in(table["verdict"], array(VERDICTS)).to_numpy(),
            features=matrix(table, columns.names),
            probabilities=matrix(table, [f"p_{action}" for action in range(columns.k + 1)]),
            columns=columns,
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


def collect_decisions(policy: Policy, rows: int, progress: Progress = silent) -> Decisions:
    """About `rows` decisions, an equal share from each run after its warm-up."""
    each, logs = -(-rows // len(RUN_SEEDS)), []
    for index, seed in enumerate(RUN_SEEDS):
        simulator, traffic = Simulator.for_policy(policy), PoissonTraffic(policy.scenario, seed)
        warm_up(simulator, policy, traffic)
        logs += [log.select(0) for log in chunks(simulator, policy, traffic, each, features=True)]
        progress((index + 1) / len(RUN_SEEDS))
    seen, masks = (log.features for log in logs), policy.columns.masks
    probabilities = [policy.probabilities(rows, masks(rows)).astype("f4") for rows in seen]
    log = Log.join(logs)
    return Decisions(
        seed=np.repeat(RUN_SEEDS, each),
        request=np.tile(policy.scenario.warm_up + np.arange(each), len(RUN_SEEDS)),
        action=log.decisions["action"].astype(np.int64),
        verdict=log.decisions["verdict"].astype(np.int64),
        features=log.features,
        probabilities=np.concatenate(probabilities),
        columns=policy.columns,
    )


def sample_rows(rejected: Array, rows: int) -> tuple[Array, Array]:
    """Positions of a sample that holds enough rejections, and weights that undo that bias.

    A row's weight is the number of rows that it stands for. 0 rows means all.
    """
    rows = min(rows or len(rejected), len(rejected))
    strata = np.flatnonzero(rejected), np.flatnonzero(~rejected)
    wanted = max(round(rows * rejected.mean()), min(MIN_REJECTIONS, -(-rows // 2)))
    taken = min(max(wanted, rows - len(strata[1])), len(strata[0]))
    weights, generator = np.zeros(len(rejected)), np.random.default_rng(0)
    for stratum, size in zip(strata, (taken, max(rows - taken, 1)), strict=True):
        if len(stratum):
            weights[generator.choice(stratum, size, replace=False)] = len(stratum) / size
    return np.flatnonzero(weights), weights[weights > 0]


def sample_decisions(decisions: Decisions, rows: int) -> tuple[Array, Array]:
    """Like `sample_rows`, but an eighth goes to the reject action where few rejections are that."""
    rare = decisions.action == decisions.k
    if 2 * rare.sum() >= decisions.rejected.sum():
        rare = decisions.verdict == DECLINED
    taken = min(rare.sum(), rows // 8)
    if not 0 < rows < len(decisions) or taken <= rows * rare.mean():
        return sample_rows(decisions.rejected, rows)
    weights, others = np.zeros(len(decisions)), np.flatnonzero(~rare)
    chosen = np.random.default_rng(0).choice(np.flatnonzero(rare), taken, replace=False)
    weights[chosen] = rare.sum() / taken
    picked, their_weights = sample_rows(decisions.rejected[others], rows - taken)
    weights[others[picked]] = their_weights
    return np.flatnonzero(weights), weights[weights > 0]


def shap_column(action: int, feature: str) -> str:
    return f"shap_{action}_{feature}"
