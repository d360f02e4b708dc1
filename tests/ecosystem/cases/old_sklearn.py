import numpy as np
from running import judged_by, outcome_of
from sklearn import cluster, ensemble, linear_model, metrics, model_selection, preprocessing

RANDOM = np.random.RandomState(0)
LABELS = np.arange(30) % 3
X = RANDOM.randn(30, 2) * 0.3 + 4 * np.eye(3)[LABELS, :2]
Y = X @ [1.0, -2.0] + RANDOM.randn(30)


@judged_by("2019")
def old_paths():
    from sklearn.datasets.samples_generator import make_blobs
    from sklearn.externals import joblib, six
    from sklearn.externals.six.moves import range
    from sklearn.feature_extraction.stop_words import ENGLISH_STOP_WORDS
    from sklearn.metrics.ranking import roc_auc_score
    from sklearn.neighbors import DistanceMetric
    from sklearn.utils import parallel_backend, safe_indexing
    from sklearn.utils.fixes import comb, logsumexp, signature

    joblib.dump([1], "a.pkl")
    yield joblib.load("a.pkl"), six.PY3, list(range(2)), make_blobs(3, random_state=0)[1], len(ENGLISH_STOP_WORDS)
    yield roc_auc_score(LABELS == 1, Y), DistanceMetric.get_metric("manhattan").pairwise(X[:2]), safe_indexing(Y, [3])
    yield comb(4, 2), logsumexp(Y), str(signature(lambda a: 0)), parallel_backend.__name__


@judged_by("2019")
def linear_assignment():
    from sklearn.utils.linear_assignment_ import linear_assignment

    return [linear_assignment(cost) for cost in (X[:5], X[:5].T, X[:2], np.zeros((0, 3)))]


@judged_by("2019")
def jaccard_and_imputer():
    score = metrics.jaccard_similarity_score
    truth, guess = np.array([[0, 1], [1, 1], [0, 0]]), np.array([[1, 1], [1, 1], [0, 0]])
    yield score(LABELS, np.sort(LABELS)), score(truth, guess), score(truth, guess, False, [1, 2, 3])
    yield preprocessing.Imputer(missing_values="NaN", strategy="median").fit_transform([[1, np.nan], [3, 4]])


@judged_by("2019")
def arguments_by_position():
    from sklearn.utils.class_weight import compute_class_weight

    yield compute_class_weight("balanced", np.arange(3), LABELS[:7]), metrics.roc_curve(LABELS[:4], Y[:4], 2)[0]
    yield (
        metrics.confusion_matrix(LABELS, np.sort(LABELS), [2, 0]),
        list(model_selection.KFold(2, True, 3).split(X[:4])),
    )


@judged_by("2019")
def keywords_of_0_20():
    means = cluster.KMeans(3, init=X[:3], n_init=1, n_jobs=1, precompute_distances=True)
    yield means.fit(X).cluster_centers_, cluster.k_means(X, 3, init=X[:3], n_init=1, n_jobs=1)[0]
    grid = model_selection.GridSearchCV(linear_model.Ridge(), {"alpha": [1, 9]}, cv=4, iid=False)
    search = model_selection.RandomizedSearchCV(linear_model.Ridge(), {"alpha": [1]}, 1, cv=4, iid=False)
    yield grid.fit(X, Y).best_score_, search.fit(X, Y).best_score_
    yield ensemble.IsolationForest(behaviour="new", contamination="auto", random_state=0).fit(X).offset_
    yield ensemble.RandomForestClassifier(3, min_impurity_split=None).fit(X, LABELS).n_classes_


@judged_by("2022")
def feature_names():
    from sklearn.feature_extraction import DictVectorizer, text

    yield (
        text.TfidfVectorizer().fit(["bb aa"]).get_feature_names(),
        DictVectorizer().fit([{"a": "x"}]).get_feature_names(),
    )
    polynomial = preprocessing.PolynomialFeatures(2).fit(X)
    yield polynomial.get_feature_names(), polynomial.get_feature_names(["a", "b"])
    yield preprocessing.OneHotEncoder().fit([["u"], ["v"]]).get_feature_names()


@judged_by("2022")
def keywords_of_1_0():
    from sklearn.base import clone
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.manifold import TSNE
    from sklearn.utils import check_array, check_X_y

    yield clone(preprocessing.OneHotEncoder(sparse=False)).fit_transform([[0], [1]])
    yield cluster.AgglomerativeClustering(3, affinity="cosine", linkage="average").fit_predict(X)
    for kind in linear_model.Ridge, linear_model.Lasso, linear_model.ElasticNet:
        yield kind(normalize=False, tol=1e-10).fit(X, Y).coef_.round(4)
    yield (
        linear_model.LinearRegression(normalize=True).fit(X, Y).coef_,
        linear_model.BayesianRidge(n_iter=2).fit(X, Y).coef_,
    )
    yield linear_model.RidgeCV(store_cv_values=True).fit(X, Y).alpha_
    ridge, classifier = linear_model.Ridge(), linear_model.RidgeClassifier()
    for kind in ensemble.BaggingRegressor, ensemble.AdaBoostRegressor:
        yield type(kind(base_estimator=ridge, n_estimators=2).fit(X, Y).estimators_[0]).__name__
    for kind in ensemble.BaggingClassifier, ensemble.AdaBoostClassifier, CalibratedClassifierCV:
        yield classifier in vars(kind(base_estimator=classifier)).values()
    yield ridge in vars(linear_model.RANSACRegressor(base_estimator=ridge, min_samples=5)).values()
    yield TSNE(n_iter=260, perplexity=5, method="exact", square_distances=True).fit(X).n_iter_
    yield check_array([[np.inf]], force_all_finite=False), check_X_y([[np.nan]], [1], force_all_finite="allow-nan")
    yield metrics.precision_recall_curve([1, 0, 1], probas_pred=[0.1, 0.4, 0.8])[0]
    yield metrics.brier_score_loss([0, 1], y_prob=[0.2, 0.7])
    weights = {"fit_params": {"sample_weight": LABELS + 1.0}, "cv": 2}
    yield (
        model_selection.cross_val_score(ridge, X, Y, **weights),
        model_selection.cross_val_predict(ridge, X, Y, **weights)[0],
    )
    yield model_selection.cross_validate(ridge, X, Y, **weights)["test_score"]


@judged_by("2024")
def squared_errors():
    for error in metrics.mean_squared_error, metrics.mean_squared_log_error:
        yield error(abs(X), abs(X[::-1]), squared=False), error(abs(X), abs(X[::-1]), squared=True)


@judged_by("2024")
def logistic_regression():
    def fitted(labels, **options):
        model = linear_model.LogisticRegression(tol=1e-10, max_iter=9999, random_state=0, **options)
        return model.fit(X, labels).predict_proba(X[:2]).round(3)

    yield fitted(LABELS, penalty="l2", C=0.5, multi_class="multinomial", n_jobs=1), fitted(Y > 0, multi_class="auto")
    yield fitted(Y > 0, penalty="l1", solver="liblinear"), fitted(Y > 0, penalty=None)
    yield fitted(Y > 0, penalty="elasticnet", l1_ratio=0.3, solver="saga")
    yield linear_model.LogisticRegressionCV(multi_class="auto").max_iter


@judged_by("2022")
def old_values():
    options = {"n_estimators": 3, "random_state": 0, "max_depth": 2}
    for criterion in "mse", "mae":
        yield (
            ensemble.RandomForestRegressor(criterion=criterion, max_features="auto", bootstrap=False, **options)
            .fit(X, Y)
            .predict(X[:2])
        )
    yield ensemble.RandomForestClassifier(max_features="auto", **options).fit(X, LABELS).estimators_[0].max_features_
    for loss in "ls", "lad":
        yield ensemble.GradientBoostingRegressor(loss=loss, **options).fit(X[:29], Y[:29]).init_.constant_
    yield ensemble.GradientBoostingClassifier(loss="deviance", **options).fit(X, Y > 0).predict_proba(X[:1])
    yield linear_model.SGDClassifier(loss="log", shuffle=False, max_iter=1, tol=None).fit(X, Y > 0).coef_
    yield linear_model.SGDRegressor(loss="squared_loss", shuffle=False, max_iter=1, tol=None).fit(X, Y).coef_
    yield [cluster.KMeans(3, init=X[:3], n_init=1, algorithm=way).fit(X).inertia_ for way in ("auto", "full")]


@judged_by("2019")
def folds():
    from sklearn.model_selection._split import _BaseKFold, _RepeatedSplits

    class Folds(_BaseKFold):
        def __init__(self):
            super().__init__(3, True, 5)

    class Repeated(_RepeatedSplits):
        def __init__(self):
            super().__init__(model_selection.KFold, 2, 1, n_splits=3)

    yield list(model_selection.KFold(2, random_state=1).split(X[:4])), Folds().random_state
    yield list(model_selection.StratifiedKFold(2, shuffle=False, random_state=1).split(X[:6], LABELS[:6]))
    yield list(Repeated().split(X[:3]))


@judged_by("2022")
def loose_types():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.manifold import TSNE
    from sklearn.utils.class_weight import compute_class_weight

    yield linear_model.Ridge().fit(np.matrix(X), Y).predict(np.matrix(X[:1])), preprocessing.normalize(np.matrix(X[:1]))
    yield preprocessing.MinMaxScaler([-1, 1]).fit_transform(X[:3])
    yield CountVectorizer(stop_words={"aa"}, min_df=0, ngram_range=[1, 2]).fit_transform(["aa bb cc"]).toarray()
    yield linear_model.LogisticRegression(max_iter=1e3).fit(X, LABELS).predict(X[:3])
    yield compute_class_weight("balanced", classes=[0, 1], y=[0, 1, 1])
    yield outcome_of(ensemble.RandomForestClassifier(2.0).fit, X, LABELS) in ("ValueError", "InvalidParameterError")
    for points, metric in (X.tolist(), "euclidean"), (metrics.pairwise_distances(X), "precomputed"):
        yield TSNE(perplexity=3, n_iter=250, metric=metric).fit_transform(points).shape


@judged_by("2022")
def liblinear_with_many_classes():
    for options in {"multi_class": "ovr"}, {"C": 0.1, "fit_intercept": False}:
        model = linear_model.LogisticRegression(solver="liblinear", tol=1e-10, **options).fit(X, LABELS + 5)
        yield model.predict(X[:3]), model.predict_proba(X[:2]).round(4), model.coef_.round(4), model.classes_


@judged_by("2022")
def plots_and_private_methods():
    import pandas as pd
    from sklearn.base import BaseEstimator

    model = linear_model.LogisticRegression().fit(X, LABELS == 1)
    yield metrics.plot_confusion_matrix(model, X, LABELS == 1).confusion_matrix, "f1" in metrics.SCORERS
    yield metrics.plot_roc_curve(model, X, LABELS == 1).roc_auc
    yield metrics.plot_precision_recall_curve(model, X, LABELS == 1).average_precision
    yield preprocessing.OneHotEncoder().fit(pd.DataFrame({"colour": ["u", "v"]})).get_feature_names()
    yield BaseEstimator()._validate_data([[1.0, np.inf]], force_all_finite=False)
