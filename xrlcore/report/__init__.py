"""Offline HTML pages: one file each, with no script and no outside request."""
