"""Grading a class into a stock nbgrader course folder."""
