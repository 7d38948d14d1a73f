"""Whatever happens to a study's files, it opens, resumes, or says what is wrong."""

import errno
import itertools
import json
import shutil
from pathlib import Path

import pytest

from support.studies import FORMAT_1, files_of
from xrlcore.errors import StudyError
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study

HARMS = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "flipped": lambda path: path.write_bytes(path.read_bytes().replace(b"0", b"1", 1)),
    "empty": lambda path: path.write_bytes(b""),
    "gone": Path.unlink,
}


def test_a_kill_at_any_moment_leaves_a_study_that_resumes(tiny, tmp_path, rerun, monkeypatch):
    """A kill leaves the folder as it stood, so take a copy before each change that counts."""
    folder, moments = tmp_path / "study", []

    def copying(change):
        def changed(path, *arguments, **options):
            names = {part.partition("-")[0] for part in path.relative_to(folder).parts}
            if ".xrl-progress" not in names and not names & {"sp", "ff", "least", "random", "mscl"}:
                now = sorted(folder.rglob("*"))
                if not moments or now != moments[-1][0]:
                    moments.append((now, shutil.copytree(folder, tmp_path / str(len(moments)))))
            return change(path, *arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(Path, name, copying(getattr(Path, name)))
        rerun(folder, lean=True)
    assert len(moments) > 50
    whole = files_of(tiny)
    for _, left in moments[:6] + moments[6:-12:3] + moments[-12:]:
        saved = files_of(Study(left)) if (left / MANIFEST).exists() else {}
        ran = rerun(left)
        assert ran == {name for name in whole if saved.get(name) != whole[name]}
        assert files_of(Study(left)) == whole
        assert not list(left.rglob(".partial-*"))


@pytest.mark.parametrize("writes", [0, 1, 2, 4, 9, 30])
def test_a_full_disk_loses_nothing(tiny, tmp_path, rerun, monkeypatch, writes):
    count, write = itertools.count(), Path.write_bytes

    def filling(path, data):
        if next(count) < writes:
            return write(path, data)
        write(path, data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        with pytest.raises(StudyError, match=r"disk .* is full"):
            rerun(tmp_path)
    assert not list(tmp_path.rglob(".partial-*"))
    saved = files_of(Study(tmp_path)) if (tmp_path / MANIFEST).exists() else {}
    assert rerun(tmp_path).isdisjoint(saved)
    assert files_of(Study(tmp_path)) == files_of(tiny)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize(
    "pattern",
    [
        "train-*/checkpoint-2048.safetensors",
        "train-*/checksums.json",
        "collect-*/decisions.parquet",
        "fit-*/outcome.xgboost.xz",
        "fit-*/scores.json",
        "explain-*/outcome.parquet",
        "explain-*/outcome.xz",
    ],
)
def test_a_damaged_file_is_named_and_rebuilt(tiny, copy, rerun, pattern, harm):
    (path,) = copy.glob(f"results/masked-0/{pattern}")
    HARMS[harm](path)
    job = jobs.look(copy)
    assert (job.state, job.can_resume) == ("damaged", True)
    assert path.parent.name in job.message
    assert all(name.startswith("masked-0/") for name in rerun(copy))
    assert files_of(Study(copy)) == files_of(tiny)
    assert jobs.look(copy).state == "finished"


@pytest.mark.parametrize("harm", HARMS)
def test_an_earlier_checkpoint_never_passes_for_a_damaged_final_agent(copy, xrl, harm):
    HARMS[harm](*copy.glob("results/masked-0/train-*/checkpoint-2048.safetensors"))
    code, _, error = xrl("simulate", "mine", "--policy", "masked", "--requests", 100)
    assert code == 2
    assert "damaged" in error
    assert xrl("simulate", "mine", "--policy", "ksp-ff", "--requests", 100)[0] == 0


@pytest.mark.parametrize("content", ["{}", "[]", "[1]", "null", '{"../../../manifest.json": "0"}'])
def test_checksums_must_list_the_steps_own_files(copy, xrl, content):
    next(copy.glob("results/ksp-ff/score-*/checksums.json")).write_text(content)
    code, _, error = xrl("results", "mine")
    assert code == 2
    assert "checksums.json" in error


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"format": 1}', '{"format": "one"}', '{"format": 1, "set', "[" * 100_000, "\0\xff"],
    ids=range(7),
)
def test_a_damaged_manifest_is_named_and_its_results_can_be_saved(copy, xrl, rerun, content):
    (copy / MANIFEST).write_text(content, encoding="latin-1")
    for command in (("results", "mine"), ("run", *("operator", "--out", copy))):
        code, _, error = xrl(*command)
        assert code == 2
        assert "damaged" in error
        assert MANIFEST in error
    (copy / MANIFEST).unlink()  # as the message advises
    assert rerun(copy) == set()


@pytest.mark.parametrize("source", ["format 1", "today's"])
@pytest.mark.parametrize(
    ("part", "key"),
    [("scenario", "load"), ("scenario", "slots"), ("settings", "requests"), ("settings", "steps")],
)
def test_an_edited_manifest_is_damage(copy, tmp_path, source, part, key):
    folder = copy if source == "today's" else shutil.copytree(FORMAT_1, tmp_path / "old")
    content = json.loads((folder / MANIFEST).read_bytes())
    (folder / MANIFEST).write_text(json.dumps(content, indent=7))
    assert Study(folder).finished()  # its layout does not matter
    content[part][key] += 1
    (folder / MANIFEST).write_text(json.dumps(content))
    with pytest.raises(StudyError, match=r"damaged.*It was edited"):
        Study(folder)


def test_a_newer_format_is_refused_and_left_alone(copy, xrl):
    (copy / MANIFEST).write_text(newer := json.dumps({"format": 3, "something": "new"}))
    for command in (("results", "mine"), ("run", "operator", "--out", copy)):
        code, _, error = xrl(*command)
        assert code == 2
        assert "Upgrade xrlcore" in error
    assert (copy / MANIFEST).read_text() == newer
    assert (jobs.look(copy).state, jobs.look(copy).can_resume) == ("newer", False)


def test_a_damaged_imported_agent_is_named(copy, xrl):
    (copy / "imported").mkdir()
    (copy / "imported" / "theirs.safetensors").write_bytes(b"not weights")
    code, _, error = xrl("run", "mine", "--policies", "theirs", "--out", copy)
    assert code == 2
    assert "theirs.safetensors" in error


def test_new_folders_never_take_a_used_name(copy):
    names = ("mine", "mine!", "operator", "germany50", "../../up", "", "Sverige nät")
    made = [store.new_study_folder(name) for name in names]
    expected = ["mine-2", "mine-3", "operator-2", "germany50-2", "up", "study", "Sverige nät"]
    assert made == [copy.parent / name for name in expected]
