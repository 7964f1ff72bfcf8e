"""Judging one function against a suite of cases. All that a student's copy needs."""
