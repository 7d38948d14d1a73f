"""Uploads as files, which last as long as the viewer's session."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from xrlcore.limits import MAX_FILE_BYTES
from xrlcore.text import escape_markdown


def upload(
    label: str, key: str, suffixes: Sequence[str], about: str, large: bool = False
) -> Path | None:
    """Each new upload has a new path, so a path can be a cache's key."""
    kept: Path | None = st.session_state.setdefault("uploads", {}).get(key)
    if kept and st.session_state.get(key) is None:
        # Streamlit empties an uploader whenever the page is left, and cannot fill it again.
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"{label}: **{escape_markdown(kept.name)}**", width="stretch")
            st.button("Remove", f"remove_{key}", on_click=_keep, args=(key,), type="tertiary")
        return kept
    st.file_uploader(
        label,
        list(suffixes),
        key=key,
        help=about,
        max_upload_size=None if large else MAX_FILE_BYTES // 2**20,
        on_change=_keep,
        args=(key,),
    )
    return kept


def _keep(key: str) -> None:
    """Keep what the uploader holds now, if anything, in place of the earlier file."""
    session = st.session_state
    if "upload_folder" not in session:
        session.upload_folder = TemporaryDirectory(prefix="xrl-uploads-")
    own = Path(session.upload_folder.name) / key
    shutil.rmtree(own, ignore_errors=True)
    session.uploads.pop(key, None)
    if (file := session.get(key)) is None:
        return
    # Both come from the browser. Messages quote the name, so it stays recognisable.
    folder, name = (re.sub(r"[^\w .()-]", "_", text)[-60:] for text in (file.file_id, file.name))
    path = own / f"upload-{folder}" / (name.strip(". ") or key)
    try:
        path.parent.mkdir(parents=True)
        path.write_bytes(file.getbuffer())
    except OSError as error:
        st.error(escape_markdown(f"{file.name} could not be kept: {error.strerror}."))
    else:
        session.uploads[key] = path
