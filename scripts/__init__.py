"""Scripts that make the project's tables and sample images."""
