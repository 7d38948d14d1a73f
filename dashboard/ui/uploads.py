"""Uploads as files, which last as long as the viewer's session."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from xrlcore.limits import MAX_FILE_BYTES


def upload(
    label: str, key: str, suffixes: Sequence[str], about: str, large: bool = False
) -> Path | None:
    """Each new upload has a new path, so a path can be a cache's key."""
    megabytes = None if large else MAX_FILE_BYTES // 2**20
    file = st.file_uploader(label, list(suffixes), key=key, help=about, max_upload_size=megabytes)
    if "upload_folder" not in st.session_state:
        st.session_state.upload_folder = TemporaryDirectory(prefix="xrl-uploads-")
    own = Path(st.session_state.upload_folder.name) / key
    if file is None:
        shutil.rmtree(own, ignore_errors=True)
        return None
    # Both come from the browser. Messages quote the name, so it stays recognisable.
    folder, name = (re.sub(r"[^\w .()-]", "_", text)[-60:] for text in (file.file_id, file.name))
    path = own / f"upload-{folder}" / (name.strip(". ") or key)
    if not path.exists():
        shutil.rmtree(own, ignore_errors=True)
        path.parent.mkdir(parents=True)
        path.write_bytes(file.getbuffer())
    return path
