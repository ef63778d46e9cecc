"""The part of the sensor model that sees what a RAW photo shows, and its training."""
