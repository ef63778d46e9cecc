"""Training the model that restores faded prints and slides."""
