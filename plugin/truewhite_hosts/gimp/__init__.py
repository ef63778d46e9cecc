"""GIMP. `inside` is copied into it and runs on its Python; `serve` is the core's side of their talk."""
