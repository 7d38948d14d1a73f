"""Pieces that the pages share. Layout and state only: the logic is in xrlcore."""
