"""Thin adapters between the Truewhite core and the places where people use it."""
