"""The areas of `python -m benchmarks`. Each is a module with `run(bench)`, its main command first."""
