"""A review: a shoot on a web page, where the user decides on its photos and has them written."""
