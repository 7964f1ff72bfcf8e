import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC


def a_table_of_answers(trained, first, second):
    labels = np.array([1 + sample % 2 for sample in range(trained)] + [1] * first + [2] * second)
    stored = dict(enumerate(labels[:trained]))
    wrong = 100 * (labels != [stored.get(sample, 1) for sample in range(len(labels))])
    return {"training": wrong[:trained].mean(), "test": wrong[trained:].mean(), "pooled": wrong.mean()}


def vote_of_the_neighbours(X, y, x):
    votes = [KNeighborsClassifier(k).fit(X, y).predict([x])[0] for k in (1, 3, 5)]
    return {"nearest": cdist(X, [x]).min() ** 2, "votes": votes}


def neighbours_and_units(fish, known, spread):
    scaled = cdist(known, [fish], "seuclidean", V=spread**2.0)
    return {
        "raw": "ABC"[cdist(known, [fish]).argmin()],
        "squared": scaled**2,
        "standardised": "ABC"[scaled.argmin()],
    }


def whose_boundary(X1, X2, grid, areas):
    X, y = np.vstack([X1, X2]), np.repeat([1, 0], 6)
    models = {
        "neighbour": KNeighborsClassifier(1),
        "means": NearestCentroid(),
        "svm": SVC(kernel="linear", C=1e6),
    }
    found = {}
    for name, model in models.items():
        area = model.fit(X, y).predict(grid.reshape(-1, 2))
        (found[name],) = (letter for letter, drawn in areas.items() if np.mean(drawn.ravel() != area) < 0.015)
    # The reader tells the two straight lines apart by their errors.
    assert models["means"].score(X, y) < 1 == models["svm"].score(X, y)
    return found
