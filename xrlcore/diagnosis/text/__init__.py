"""The findings as sentences and table rows.

All of it is plain text that holds users' names for nodes and lightpaths: escape it for display.
"""
