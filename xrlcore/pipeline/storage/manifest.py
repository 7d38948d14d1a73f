"""`manifest.json`: what a study is of, and which results belong to it."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from xrlcore.errors import StudyError, from_validation
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.storage import format_1
from xrlcore.sim.scenario import Scenario

FORMAT = 2
MANIFEST = "manifest.json"


class NewerFormat(StudyError):
    """A later xrlcore wrote the study."""


class Manifest(BaseModel):
    format: int = Field(default=FORMAT, ge=1)
    settings: StudySettings
    versions: dict[str, str] = {}  # of the libraries that last worked on it
    features: list[str]  # every column that one of its variants sees
    steps: dict[str, str] = {}  # "subject/step": the key of the result that belongs here
    scenario: Scenario

    @model_validator(mode="after")
    def _names_no_code_to_import(self) -> Self:
        for variant in self.settings.definitions.values():
            if not all(own.digest for own in variant.functions):
                raise ValueError(f"A function of the variant {variant.name!r} has no digest")
        return self

    def to_bytes(self) -> bytes:
        content = self.model_dump(mode="json")
        return json.dumps(content | {"checksum": _checksum_of(content)}, indent=1).encode()


def checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _checksum_of(content: dict[str, Any]) -> str:
    """Of all that the results depend on, however the file is laid out."""
    covered = [content[field] for field in ("settings", "features", "steps", "scenario")]
    return checksum(json.dumps(covered, sort_keys=True).encode())


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise NewerFormat(
                f"The study in {str(path.parent)!r} has format {content['format']}, and this "
                f"xrlcore reads up to {FORMAT}. Upgrade xrlcore to open it."
            )
        if content["format"] == 1:
            manifest = Manifest.model_validate(format_1.upgraded(content))
            is_intact = format_1.keys_match(manifest.steps, manifest.scenario, content["settings"])
        else:
            manifest = Manifest.model_validate(content)
            is_intact = content["checksum"] == _checksum_of(content)
        if is_intact or not manifest.steps:
            return manifest
        cause = "It was edited, and no longer describes the study's results."
    except StudyError:
        raise
    except ValidationError as error:
        cause = str(from_validation(error, ()))
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}."
    raise StudyError(
        f"The study is damaged: cannot read {str(path)!r}. {cause} Move that file away and "
        "repeat the study's `xrl run`, which reuses the finished steps."
    )
