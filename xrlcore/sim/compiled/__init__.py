"""The simulator's rules, as Numba compiles them."""
