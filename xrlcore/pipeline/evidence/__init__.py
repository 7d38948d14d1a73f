"""What a study's figures support: intervals over seeds, tests, and the paper's claims.

Everything here reads the small JSON files of finished steps, so it is quick, and works on lean and
unfinished studies.
"""
