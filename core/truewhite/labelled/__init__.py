"""Photos with a measured light: reading them, and scoring a method on them."""
