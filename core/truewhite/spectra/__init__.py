"""From RGB to reflectance in 31 bands, and from there to the colour under another light."""
