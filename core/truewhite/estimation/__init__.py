"""From a sample of a photo's pixels to the colour of its light."""
