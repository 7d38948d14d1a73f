"""Users' files as people save them: bytes in, rows out."""
