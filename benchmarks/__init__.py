"""Measurements for docs/accuracy.md and docs/speed.md. Run each as `python -m benchmarks.NAME`."""
