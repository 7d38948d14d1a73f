"""A study as sections: an answer in words, then charts and tables.

The Compare page and `xrl report` both show these, so they always say the same.
"""
