"""Users' own tables of modulation formats."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from pydantic import ValidationError

from xrlcore.errors import from_validation
from xrlcore.inputs.columns import KM, Column
from xrlcore.inputs.numbers import matches
from xrlcore.inputs.sheets import open_sheets
from xrlcore.inputs.table import Rows, require_table
from xrlcore.network.modulation import Modulation

_NAME = Column("name modulation format modulation_format")
_BITS = Column("bits bits_per_symbol m spectral_efficiency")
_REACH = Column("reach max_reach maximum_reach max_length maximum_length max_km km distance", KM)
_UNLIMITED = r"(?i)^(inf|infinite|infinity|∞|unlimited|any|none|-)$"


def read_modulations(path: Path) -> tuple[Modulation, ...]:
    """Columns `name`, `bits` and `reach`. A format with no reach serves any length."""
    table = require_table(open_sheets(Path(path), 1000), (_NAME, _BITS, _REACH), (), "modul")
    rows = table.read()
    reach = pc.if_else(matches(rows.cells[_REACH], _UNLIMITED), "", rows.cells[_REACH])
    rows = Rows(table, {**rows.cells, _REACH: reach}, rows.numbering)
    numbers = np.column_stack([rows.numbers(_BITS), rows.numbers(_REACH, optional=True)]).tolist()
    modulations = []
    for at, (name, (bits, km)) in enumerate(zip(rows.names(_NAME), numbers, strict=True)):
        try:
            reach_km = None if math.isnan(km) else km
            modulations.append(Modulation(name=name, bits=bits, reach_km=reach_km))
        except ValidationError as error:
            raise rows.error(at, str(from_validation(error, ()))) from None
    return tuple(modulations)
