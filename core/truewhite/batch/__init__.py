"""Many files: finding them, naming their outputs, and running them in worker processes.

Only `work` imports NumPy, so the process that drives a batch starts quickly and stays small.
"""
