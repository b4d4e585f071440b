"""Measurements of the product beside its peers. Run each with `python -m benchmarks.NAME`."""
