"""Which folder a study's name means. A name means one study, or is refused."""

import os
from pathlib import Path

from xrlcore.errors import InputError
from xrlcore.locations import shipped, user_studies
from xrlcore.pipeline.storage.manifest import MANIFEST


def find_study(where: str | Path) -> Path | None:
    """The folder of a study given by path or by name. A `Path` is never taken for a name."""
    return _only_one(where, (shipped("artifacts"), user_studies()))


def output_folder(out: str | Path) -> Path:
    """The folder that `--out` means: a study of the user's goes by its name there too."""
    return _only_one(out, (user_studies(),)) or Path(out)


def as_argument(folder: Path) -> str:
    """A folder, written so that no command takes it for a name."""
    return os.path.join(os.curdir, folder) if _is_name(str(folder)) else str(folder)  # noqa: PTH118


def _is_name(text: str) -> bool:
    return Path(text).name == text and text != os.pardir


def _only_one(where: str | Path, roots: tuple[Path, ...]) -> Path | None:
    folders = [Path(where)]
    if isinstance(where, str) and _is_name(where):
        folders += [root / where for root in roots]
    found = {folder.resolve(): folder for folder in folders if os.path.isfile(folder / MANIFEST)}  # noqa: PTH113
    if len(found) > 1:
        paths = " and ".join(repr(as_argument(folder)) for folder in found.values())
        raise InputError(
            f"The name {where!r} is ambiguous: there are studies in {paths}. Write the path of the "
            "one that you mean, or rename your own."
        )
    return next(iter(found.values()), None)
