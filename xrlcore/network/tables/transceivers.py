"""Users' tables of transceiver modes."""

from __future__ import annotations

from typing import Any

from xrlcore.inputs.columns import BIT_RATE, DECIBELS, WIDTH, Column
from xrlcore.inputs.given import given_sheets
from xrlcore.inputs.headers import require_table
from xrlcore.limits import MAX_MODES
from xrlcore.network.modes import Mode
from xrlcore.network.tables.modulations import REACH, reaches

_NAME = Column("name mode mode_name format transceiver")
_RATE = Column("gbps bit_rate rate line_rate net_rate data_rate capacity", BIT_RATE.units)
_REQUIRED_GSNR = Column(
    "gsnr_db gsnr required_gsnr min_gsnr osnr required_osnr min_osnr rosnr", DECIBELS
)


def read_transceivers(value: Any) -> tuple[Mode, ...]:
    """From a file or inline rows: `name`, `gbps`, `ghz`, and `reach_km`, `gsnr_db` or both."""
    required, limits = (_NAME, _RATE, WIDTH), (REACH, _REQUIRED_GSNR)
    sheets = given_sheets("transceivers", value, (*required, *limits), (), MAX_MODES)
    table = require_table(sheets, required, limits, "mode|transceiver|transponder")
    if not any(column in table for column in limits):
        raise table.error("it needs a column 'reach_km', a column 'gsnr_db', or both")
    rows = table.read()
    if len(rows) > MAX_MODES:
        raise rows.error(MAX_MODES, f"there are more than {MAX_MODES} modes, the limit")
    names = rows.names(_NAME)
    for at, name in enumerate(names):
        if name in names[:at]:
            raise rows.error((names.index(name), at), f"two modes are named {name!r}")
    return rows.build(
        Mode,
        name=names,
        gbps=rows.numbers(_RATE),
        ghz=rows.numbers(WIDTH),
        reach_km=reaches(rows),
        gsnr_db=rows.numbers(_REQUIRED_GSNR, optional=True),
    )
