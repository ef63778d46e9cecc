"""HEIC and AVIF: one container, with pictures coded in HEVC or AV1. `photo.py` reads and rewrites them."""
