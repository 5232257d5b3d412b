"""One forecast, step by step, as kernels: small functions over numbers and flat arrays.

The same source runs as plain Python, compiled by Numba, and translated to C. In order: `observations`,
`bounds`, `inputs`, `network`, `labels`, `timings`. `structs` has what they read and write. Only `entries`,
through which Python calls them, and the matrix product in `network` are not translated.
"""
