"""The explorers of chapter 3."""

from course.bayes_decisions.explorers.geometry import phi, prototypes
from course.bayes_decisions.explorers.one_feature import minimax, prevalence, threshold
from course.bayes_decisions.explorers.regions import missed_cancer, reject_option

__all__ = ["minimax", "missed_cancer", "phi", "prevalence", "prototypes", "reject_option", "threshold"]
