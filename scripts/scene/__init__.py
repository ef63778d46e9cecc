"""Making the scene model that ships. `python -m scripts.scene.train` does it all."""
