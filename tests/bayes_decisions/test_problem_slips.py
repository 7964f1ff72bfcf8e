"""What the judges of chapter 3's problems say to answers worked out here, independently of them."""

import numpy as np
import pytest
from scipy.stats import norm

from course import COURSE
from grader.problem.edition import practice_edition


def judged(name, data, **answer):
    return practice_edition(COURSE, name).hook("problem").judge(data, None, **answer)


def reading(ward, odds, variance):
    prior_odds = ward.prevalence / (1 - ward.prevalence)
    shift = variance * np.log(odds / prior_odds) / (ward.ill_mean - ward.healthy_mean)
    return (ward.healthy_mean + ward.ill_mean) / 2 + shift


def test_a_clinic_s_slip_is_named_only_when_it_was_made():
    ward = practice_edition(COURSE, "run_your_clinic").variant(1)
    chances = np.array([ward.referral / ward.miss, 1 - ward.referral / ward.false_alarm])
    odds = chances / (1 - chances)
    right = reading(ward, odds, ward.spread**2)
    answers = {
        "No rule has": right,
        "readings have changed places": right[::-1],
        "variance": reading(ward, odds, ward.spread),
        "where the odds": reading(ward, chances, ward.spread**2),
        "too high": right + 3,
    }
    for words, (low, high) in answers.items():
        message = judged("run_your_clinic", ward, home_below=low, treat_above=high).message
        assert [phrase for phrase in answers if phrase in message] == [words]


@pytest.mark.parametrize(("variant", "is_level"), [(1, True), (3, False)])
def test_a_right_border_is_told_whether_equal_class_losses_were_best(variant, is_level):
    region = practice_edition(COURSE, "one_border_for_all").variant(variant)
    borders = np.arange(region.healthy_mean - 30, region.ill_mean + 30, 0.01)
    on_healthy = region.false_alarm * norm.sf(borders, region.healthy_mean, region.spread)
    on_ill = region.miss * norm.cdf(borders, region.ill_mean, region.spread)
    worst = np.maximum(*((1 - end) * on_healthy + end * on_ill for end in (region.lowest, region.highest)))
    best = worst.argmin()
    assert np.isclose(on_healthy[best], on_ill[best], rtol=0.01) == is_level
    share, message = judged("one_border_for_all", region, border=borders[best], worst_loss=worst[best])
    assert share == 1 and ("are best here" in message) == is_level
