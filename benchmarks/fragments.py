"""Trains the fragment classifier on the English Web Treebank, where a sentence with a subject counts as prose."""

import json
from pathlib import Path

import harness
from sklearn.svm import LinearSVC

from nlp.reading.fragments import features, is_prose


def labelled(path: Path) -> tuple[list[str], list[bool]]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return [row["text"] for row in rows], [any("subj" in name for name in row["deprels"]) for row in rows]


def main() -> None:
    folder = harness.data_folder(harness.options(__doc__).parse_args().data, "linguistics", "semlink") / "propbank_ewt"
    texts, labels = labelled(folder / "train.jsonl")
    svm = LinearSVC(fit_intercept=False, random_state=0).fit([features(text) for text in texts], labels)
    print("WEIGHTS =", tuple(round(float(weight), 2) for weight in svm.coef_[0]))
    texts, labels = labelled(folder / "test.jsonl")
    right = sum(is_prose(text) == label for text, label in zip(texts, labels, strict=True))
    print(f"shipped weights on test: {right / len(labels):.1%} right; always prose: {sum(labels) / len(labels):.1%}")


if __name__ == "__main__":
    main()
