"""Exercises, checks, notebook building and class grading. Knows no chapter."""
