"""Training the model that maps two lights in one photo."""
