"""What a policy sees and does, on traffic that no agent trained on, as a data set."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xrlcore.attribution.choices import Target
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warmed_up
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, NO_ROOM, VERDICTS, Array
from xrlcore.sim.simulator import Log
from xrlcore.sim.traffic import PoissonTraffic, Traffic

if TYPE_CHECKING:
    import pyarrow as pa

# Each traffic seed is one independent run, which the dashboard can reopen at any request.
RUN_SEEDS = range(1001, 1016)
TEST_SEEDS = RUN_SEEDS[-3:]  # a fifth
MIN_REJECTIONS = 500  # in a sample to explain
_ARRAYS = ("seed", "request", "action", "verdict", "features", "probabilities")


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
        return replace(self, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    @property
    def k(self) -> int:
        return self.columns.k

    @property
    def rejected(self) -> Array:
        return np.asarray(self.verdict != ACCEPTED)

    @property
    def had_room(self) -> Array:
        """Rejected, although a route could have carried it."""
        return np.asarray(self.rejected & (self.verdict != NO_ROOM))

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


def target_probabilities(target: Target, probabilities: Array, masks: Array) -> Array:
    """Under `outcome`, the probability of a full route goes to Reject."""
    if target == "action":
        return probabilities
    carried = probabilities * masks
    carried[..., -1] += (probabilities - carried).sum(axis=-1)
    return np.asarray(carried)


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


def collect_decisions(
    policy: Policy, rows: int, progress: Progress = silent, seeds: Sequence[int] = RUN_SEEDS
) -> Decisions:
    """About `rows` decisions, an equal share from each run after its warm-up."""
    traffic = PoissonTraffic.of_runs(policy.scenario, seeds)
    return run_decisions(policy, traffic, seeds, -(-rows // len(seeds)), progress)


def _stream_by_stream(parts: Sequence[Array]) -> Array:
    joined = np.concatenate(parts, axis=1)
    return joined.reshape(-1, *joined.shape[2:])


def run_decisions(
    policy: Policy,
    traffic: Traffic,
    seed: int | Sequence[int],
    count: int,
    progress: Progress = silent,
) -> Decisions:
    """The first `count` decisions after the warm-up of each stream. `seed` names their runs."""
    simulator = warmed_up(policy, traffic)
    logs, probabilities = [], []
    for log in chunks(simulator, policy, traffic, count, features=True):
        rows = log.features.reshape(-1, len(policy.columns))
        found = policy.probabilities(rows, policy.columns.masks(rows)).astype("f4")
        probabilities.append(found.reshape(*log.decisions.shape, -1))
        logs.append(log)
        progress((traffic.taken - traffic.warm_up) / count)
    log = Log(*map(_stream_by_stream, zip(*logs, strict=True)))
    return Decisions(
        seed=np.repeat(seed, count),
        request=np.tile(traffic.warm_up + np.arange(count), traffic.streams),
        action=log.decisions["action"].astype(np.int64),
        verdict=log.decisions["verdict"].astype(np.int64),
        features=log.features,
        probabilities=_stream_by_stream(probabilities),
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
    return _draw(strata, (taken, max(rows - taken, 1)))


def sample_decisions(decisions: Decisions, rows: int) -> tuple[Array, Array]:
    """Like `sample_rows`, but each way of rejecting gets an eighth of the rows, however rare it is.

    A way is a verdict, reached by the reject action or by a full route. The usual one gets more.
    """
    rows = min(rows or len(decisions), len(decisions))
    ways = 2 * decisions.verdict + (decisions.action == decisions.k)
    strata = [np.flatnonzero(ways == way) for way in np.unique(ways)[::-1]]
    counts = np.array([len(stratum) for stratum in strata])
    least = np.full(len(strata), rows / 8)
    least[np.argmax(counts * [decisions.rejected[stratum[0]] for stratum in strata])] = rows / 4
    sizes = np.minimum(np.ceil(np.maximum(counts * rows / len(decisions), least)), counts)
    commonest = counts.argmax()
    sizes[commonest] = max(sizes[commonest] - (sizes.sum() - rows), 1)
    return _draw(strata, sizes.astype(int).tolist())


def _draw(strata: Sequence[Array], sizes: Sequence[int]) -> tuple[Array, Array]:
    weights, generator = np.zeros(sum(map(len, strata))), np.random.default_rng(0)
    for stratum, size in zip(strata, sizes, strict=True):
        if len(stratum):
            weights[generator.choice(stratum, size, replace=False)] = len(stratum) / size
    return np.flatnonzero(weights), weights[weights > 0]


def evenly(weights: Array, count: int) -> Array:
    """Positions of rows that each stand for an equal share of the weighted whole."""
    marks = (np.arange(count) + 0.5) / count * weights.sum()
    return np.searchsorted(np.cumsum(weights), marks)


def shap_column(action: int, feature: str) -> str:
    return f"shap_{action}_{feature}"
