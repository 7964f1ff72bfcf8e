"""Short questions for revision and exams. A handout holds the modules that are imported here."""

from course.bank import fourier

__all__ = ["fourier"]
