"""The usual notebook, in pandas and scikit-learn, which `explore` is timed against: `recipe.py TABLE OUT.csv`.

It keeps 50 components, takes the best of 2 to 10 k-means groups by silhouette, and scores rows with an isolation
forest. It has no verdict, report or saved model.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler, normalize

MOST_LEVELS = 50


def encoded(table: pd.DataFrame) -> np.ndarray:
    """Word counts of a column called text; or else scaled numbers, and a column for each level of a category."""
    if "text" in table:
        counter = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True)
        return normalize(TruncatedSVD(100, random_state=0).fit_transform(counter.fit_transform(table["text"])))
    numbers = table.select_dtypes("number")
    scaled = np.nan_to_num(StandardScaler().fit_transform(numbers))
    categories = [name for name in table.columns.difference(numbers.columns) if table[name].nunique() <= MOST_LEVELS]
    return np.hstack([scaled, pd.get_dummies(table[categories]).to_numpy(scaled.dtype)]) if categories else scaled


def main(source: str, out: str) -> None:
    rows = encoded(pd.read_parquet(source) if source.endswith(".parquet") else pd.read_csv(source))
    rows = PCA(min(50, *rows.shape), random_state=0).fit_transform(rows)
    groupings = [KMeans(k, random_state=0).fit_predict(rows) for k in range(2, 11)]
    scores = [silhouette_score(rows, labels, sample_size=5000, random_state=0) for labels in groupings]
    oddness = -IsolationForest(random_state=0).fit(rows).score_samples(rows)
    found = {"group": groupings[np.argmax(scores)], "anomaly_score": oddness, "map_x": rows[:, 0], "map_y": rows[:, 1]}
    pd.DataFrame(found).to_csv(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
