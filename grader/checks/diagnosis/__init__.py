"""Watches a copy of a student's code fail, and looks for a small edit that makes it right.

It runs in the process that holds the answer, is imported only once a check fails, and never gives a mark.
"""
