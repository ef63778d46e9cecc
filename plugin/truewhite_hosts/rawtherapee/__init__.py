"""RawTherapee's processing profiles."""
