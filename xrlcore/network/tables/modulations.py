"""Users' own tables of modulation formats."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import quote
from xrlcore.inputs.columns import KM, SLOTS, WIDTH, Column, find_column
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.sheets import open_sheets
from xrlcore.inputs.table import Rows
from xrlcore.network.modulation import Modulation

_NAME = Column("name modulation format modulation_format")
_BITS = Column("bits bits_per_symbol m spectral_efficiency")
REACH = Column(
    "reach_km reach max_reach maximum_reach max_length maximum_length max_km km distance", KM
)
_ANY_WIDTH = Column("width channel_width baud_rate symbol_rate")
_USE_MODES = "For modes of a fixed width, give it as 'transceivers': name, gbps, ghz and reach_km"


def read_modulations(path: Path) -> tuple[Modulation, ...]:
    """Columns `name`, `bits` and `reach`. A format with no reach serves any length."""
    sheets = open_sheets(Path(path), 1000)
    if not find_table(sheets, (_BITS,), titles="modul") and (modes := find_table(sheets, (WIDTH,))):
        raise modes.error(f"it has widths, and no column 'bits'. {_USE_MODES}")
    table = require_table(sheets, (_NAME, _BITS, REACH), (), "modul")
    for column in (WIDTH, SLOTS, _ANY_WIDTH):
        if found := find_column(table.skipped, column):
            raise table.error(
                f"it has the column {quote(found[0].header)}, but a modulation format's width "
                f"follows from the bit rate and its bits. {_USE_MODES}. Or delete that column"
            )
    rows = table.read()
    return rows.build(
        Modulation, name=rows.names(_NAME), bits=rows.numbers(_BITS), reach_km=reaches(rows)
    )


def reaches(rows: Rows) -> NDArray[np.float64]:
    """In km, and NaN for any length."""
    unlimited = "inf|infinite|infinity|∞|unlimited|any|none|-"
    return rows.emptied(REACH, unlimited).numbers(REACH, optional=True)
