"""The scene model, which looks at a rendered picture and proposes its whole correction."""
