"""The photos of a batch taken together: series, reference photos, tables of lights, and the report."""
