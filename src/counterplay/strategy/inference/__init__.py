"""One forecast, step by step, as kernels: small functions over numbers and flat arrays.

The same source runs as plain Python, compiled by Numba, and translated to C and Java. `observations` takes
in `reports`, with `rosters` for what has ids. Then come `bounds`, `inputs`, `network`, `labels` and
`timings`. `structs` has what they read and write, and `tables` makes the part of it that never changes.
Python calls them through `entries` and `runner`. Those three, and the matrix product, are not translated.
"""
