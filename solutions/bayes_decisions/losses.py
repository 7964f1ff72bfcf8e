"""The mean loss, and the rule that makes it least."""

import numpy as np

from course.bayes_decisions import stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions import draws
from solutions.bayes_decisions.draws import Rng
from solutions.bayes_decisions.probabilities import posterior

_CLINIC_LOSS = np.array([[0.0, 10.0], [1.0, 0.0]])


def _record(rng: Rng, loss: np.ndarray) -> tuple[np.ndarray, ...]:
    truth = draws.truth(rng, loss.shape[1])
    return rng.permutation(np.arange(len(truth)) % len(loss)), truth, loss


@exercise(
    points=2,
    example=(np.array([0, 0, 1, 1, 1]), np.array([0, 1, 0, 0, 1]), _CLINIC_LOSS),
    cases={
        "two classes": lambda rng: _record(rng, draws.losses(rng, 2)),
        "many classes": lambda rng: _record(rng, draws.losses(rng, 4)),
        "right decisions count too": lambda rng: _record(rng, draws.losses(rng, 3, free=False)),
        "a reject row": lambda rng: _record(rng, draws.losses(rng, 3, reject=True)),
    },
    hints=(
        "Each sample costs one entry of the matrix: the decision picks the row, and the truth the column.",
        r"$\hat J = \frac1n \sum_i \text{loss}[d_i, s_i]$, over all samples, right and wrong.",
        "Two integer arrays as indices, as in `M[rows, columns]`, look up one entry for each pair.",
    ),
    forbid=("scipy.ndimage.map_coordinates",),
    library=stand_ins.mean_loss,
)
def mean_loss(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    """Return the average loss of n decisions, given the n true classes (both integer arrays).

    loss[r, s] is the cost of deciding r when the truth is s. Its diagonal need not be 0,
    and it may have more rows than columns.
    """
    cost_of_each_sample = loss[decisions, truth]
    return cost_of_each_sample.mean()


@mean_loss.alternative
def sample_by_sample(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return sum(loss[r][s] for r, s in zip(decisions, truth, strict=True)) / len(truth)


@mean_loss.alternative
def from_counts(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return sum(cost * np.mean((decisions == r) & (truth == s)) for (r, s), cost in np.ndenumerate(loss))


@mean_loss.mistake(
    "The matrix is read the wrong way round. The decision picks the row, the truth the column."
)
def transposed(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return loss[truth, decisions].mean()


@mean_loss.mistake("This is the error rate, which charges 1 for any mistake. Look each cost up in `loss`.")
def error_rate(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return (decisions != truth).mean()


@mean_loss.mistake("This is the total loss. Divide by the number of samples.")
def total(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return loss[decisions, truth].sum()


@mean_loss.mistake("The average runs over the mistakes only. Take it over all the samples.")
def mistakes_only(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return loss[decisions, truth][decisions != truth].mean()


@mean_loss.mistake("Right decisions are taken to be free, but the diagonal need not be 0. Look them up too.")
def diagonal_ignored(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return (loss[decisions, truth] * (decisions != truth)).mean()


@mean_loss.mistake(
    "Every decision is paired with every sample's truth. Put both arrays in one pair of brackets."
)
def all_pairs(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return loss[decisions][:, truth].mean()


@mean_loss.mistake(
    "`loss[decisions][truth]` picks rows twice, and never a column. Separate the two arrays by a comma."
)
def rows_twice(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    return loss[decisions][truth].mean()


def _beliefs(rng: Rng, samples: int, loss: np.ndarray) -> tuple[np.ndarray, ...]:
    return rng.dirichlet(np.ones(loss.shape[1]), samples), loss


@exercise(
    points=2,
    example=(np.array([[0.8, 0.2], [0.95, 0.05], [0.5, 0.5]]), _CLINIC_LOSS),
    cases={
        "two classes": lambda rng: _beliefs(rng, 5, draws.losses(rng, 2)),
        "one sample, many classes": lambda rng: _beliefs(rng, 1, draws.losses(rng, 4)),
        "right decisions count too": lambda rng: _beliefs(rng, 3, draws.losses(rng, 3, free=False)),
        "a reject row": lambda rng: _beliefs(rng, 6, draws.losses(rng, 3, reject=True)),
    },
    hints=(
        "The risk of decision `r` is row `r` of `loss`, averaged with the posteriors as weights.",
        r"$\text{risk}[i, r] = \sum_s \text{loss}[r, s] \, \text{posteriors}[i, s]$.",
        "The sum runs along the rows of both arrays, as in `linear_discriminants`: one `@` and one `.T`.",
    ),
    forbid=("scipy.sparse.linalg.aslinearoperator",),
    library=stand_ins.conditional_risk,
)
def conditional_risk(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """Return the array whose entry [i, r] is the risk of deciding r for sample i.

    `posteriors` is (n, R). loss[r, s] is the cost of deciding r when the truth is s. It may have
    more than R rows: the result has one column for each row of `loss`.
    """
    return posteriors @ loss.T


@conditional_risk.alternative
def entry_by_entry(posteriors: np.ndarray, loss: np.ndarray) -> list:
    return [[sum(costs * beliefs) for costs in loss] for beliefs in posteriors]


@conditional_risk.alternative
def by_broadcasting(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return (posteriors[:, None, :] * loss).sum(axis=2)


@conditional_risk.mistake("`loss` is used the wrong way round. Sum over its second index, the truth.")
def loss_transposed(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return posteriors @ loss


@conditional_risk.mistake(
    "The risks are right but transposed. Give each sample a row, each decision a column."
)
def decisions_as_rows(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return loss @ posteriors.T


@conditional_risk.mistake(
    "The last row of a tall `loss` is left out. Count decisions by its rows, not by classes."
)
def square_only(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return posteriors @ loss[: posteriors.shape[1]].T


@conditional_risk.mistake(
    "The posteriors already sum to 1, so add the weighted losses up: `sum`, not `mean`."
)
def averaged_twice(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return (posteriors[:, None, :] * loss).mean(axis=2)


@conditional_risk.mistake(
    "`loss @ posteriors` sums over the samples. The sum must run over the classes, the columns of both."
)
def sums_over_samples(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return loss @ posteriors


@conditional_risk.mistake(
    "This is only the least risk of each sample. Return the risks of all the decisions."
)
def least_only(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return (posteriors @ loss.T).min(axis=1)


def _problem(rng: Rng, loss: np.ndarray) -> tuple[np.ndarray, ...]:
    return draws.likelihoods(rng, 31, loss.shape[1]), draws.priors(rng, loss.shape[1]), loss


def _rare_and_costly(rng: Rng) -> tuple[np.ndarray, ...]:
    """One posterior and all the risks are tiny, so rounding either changes the decisions."""
    likelihoods, priors, loss = _problem(rng, draws.losses(rng, 2))
    risks = (likelihoods * priors) @ loss.T
    # Near ties are left out, so that an answer may treat them as ties.
    is_clear = risks.max(axis=1) > 1.5 * risks.min(axis=1)
    priors = priors * [1, 1e-5]
    return likelihoods[is_clear], priors / priors.sum(), loss * [1e-5, 1]


@exercise(
    points=3,
    example=(np.array([[0.4, 0.05], [0.2, 0.2], [0.05, 0.4]]), np.array([0.8, 0.2]), _CLINIC_LOSS),
    cases={
        "two classes": lambda rng: _problem(rng, draws.losses(rng, 2)),
        "many classes": lambda rng: _problem(rng, draws.losses(rng, 4)),
        "right decisions count too": lambda rng: _problem(rng, draws.losses(rng, 3, free=False)),
        "a reject row": lambda rng: _problem(rng, draws.losses(rng, 3, reject=True)),
        "a rare class that is costly to miss": _rare_and_costly,
    },
    hints=(
        "Go from likelihoods to posteriors, from posteriors to risks, and from risks to a decision.",
        r"$d(x) = \arg\min_r \sum_s \text{loss}[r, s] \, p_s P_s$. Dividing by the evidence changes nothing.",
        "You may call your `posterior` and `conditional_risk`. `argmin` needs an `axis` to work row by row.",
    ),
    forbid=("sklearn.linear_model",),
    library=stand_ins.bayes_decide,
)
def bayes_decide(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """Return n integers: for each sample, the row of `loss` that has the least risk.

    `likelihoods` is (n, R) and `priors` is (R,). loss[r, s] is the cost of deciding r when the
    truth is s, and may have more than R rows. A tie may go either way.
    """
    joint = likelihoods * priors
    unnormalised_risks = joint @ loss.T
    return unnormalised_risks.argmin(axis=1)


@bayes_decide.alternative
def from_the_earlier_exercises(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return np.argmin(conditional_risk(posterior(likelihoods, priors), loss), axis=1)


@bayes_decide.alternative
def decision_by_decision(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> list:
    return [float(np.argmin([sum(costs * row * priors) for costs in loss])) for row in likelihoods]


@bayes_decide.mistake("This picks the greatest risk. A risk is a cost, so take the `argmin`.")
def greatest_risk(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors) @ loss.T).argmax(axis=1)


@bayes_decide.mistake("This picks the most probable class, whatever `loss` holds. Compare the risks instead.")
def most_probable(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return (likelihoods * priors).argmax(axis=1)


@bayes_decide.mistake(
    "These are the decisions for equally common classes. "
    "Weigh the likelihoods by the priors before you work out the risks."
)
def no_prior(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return (likelihoods @ loss.T).argmin(axis=1)


@bayes_decide.mistake(
    "`loss` is used the wrong way round. Each row is a decision; sum along it, over the truth."
)
def costs_swapped(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors) @ loss).argmin(axis=1)


@bayes_decide.mistake("The extra row of a tall `loss` is never chosen. Let every row compete.")
def never_rejects(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors) @ loss[: len(priors)].T).argmin(axis=1)


@bayes_decide.mistake("This is the least risk itself. Return the decision that has it: `argmin`, not `min`.")
def returns_the_risk(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return conditional_risk(posterior(likelihoods, priors), loss).min(axis=1)


@bayes_decide.mistake(
    "This is the least sum itself. Return the row of `loss` that gives it: `argmin`, not `min`."
)
def returns_the_sum(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors) @ loss.T).min(axis=1)


@bayes_decide.mistake("`argmin` searches the whole table. Give it `axis=1`, for one decision a sample.")
def no_axis(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors) @ loss.T).argmin()


@bayes_decide.mistake("The priors are used twice. The posteriors contain them already.")
def priors_twice(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return ((likelihoods * priors**2) @ loss.T).argmin(axis=1)
