"""Policies that take the placement that costs least: `mscl` and `priced`."""
