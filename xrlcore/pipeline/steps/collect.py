"""Step 2: record a policy's decisions."""

from xrlcore.attribution.dataset import Decisions, collect_decisions, from_parquet, to_parquet
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Files, Output, Work

ROWS_FILE = "decisions.parquet"


def collected(files: Files) -> Decisions:
    """The data set in a collect step's files."""
    return Decisions.from_table(from_parquet(files[ROWS_FILE]))


def collect(work: Work) -> Output:
    decisions = collect_decisions(policy_of(work), work.options["rows"], work.report)
    return Output(files={ROWS_FILE: to_parquet(decisions.table())})
