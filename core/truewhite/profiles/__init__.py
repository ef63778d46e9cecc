"""Profiles of RGB devices, from few measured patches. Device values run from 0 to 1, and Lab is for D50."""
