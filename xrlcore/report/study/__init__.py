"""A study as sections, which Compare and `xrl report` both show, and as files."""
