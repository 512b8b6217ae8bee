"""The figures of docs/ensembles.md and docs/incremental.md."""

from time import process_time

from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import dtlearn
from dtlearn.engine.statistics.sampling import assign_folds

digits = dtlearn.load("digits")
print("digits, 30 trees: 5-fold accuracy, and the seconds of one fit")
for options in ({}, *({"ensemble": kind, "trees": 30} for kind in ("bagging", "forest", "ecoc"))):
    start = process_time()
    dtlearn.fit(digits, **options)
    seconds = process_time() - start
    accuracy = dtlearn.evaluate(digits, folds=5, **options).accuracy
    print(f"  {options.get('ensemble', 'one tree'):<14}{accuracy:.1%}  {seconds:.2f}")
reference, start = BaggingClassifier(n_estimators=30, random_state=0), process_time()
reference.fit(digits.x.T, digits.y)
seconds, same_folds = process_time() - start, PredefinedSplit(assign_folds(digits, digits.select_samples(), 5, seed=1))
accuracy = (cross_val_predict(reference, digits.x.T, digits.y, cv=same_folds) == digits.y).mean()
print(f"  {'scikit-learn':<14}{accuracy:.1%}  {seconds:.2f}")

print("ITI, over all the rows: revising, refitting after each row, and the seconds of revising")
for name in ("play-tennis", "iris", "breast-cancer-wisconsin", "digits"):
    start = process_time()
    *_, last, _ = dtlearn.steps(dtlearn.load(name), method="iti")
    print(f"  {name}: {last.update.total_revision_cost}, {last.update.total_refit_cost}, {process_time() - start:.2f}")
