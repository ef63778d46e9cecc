"""Settings for Lightroom and Camera Raw."""
