"""A correction in the form that each editor keeps it in, and the sidecars that carry it there."""
