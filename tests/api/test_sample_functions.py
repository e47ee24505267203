"""The library's functions of candidates and of labelled samples."""

from vcbound_cli import entropy, local_sample


def test_exact_labels_keep_spellings_apart():
    predictions, labels = ["a", "a", "A", "A"], ["a", "A", "A", "A"]  # One of the four is wrong.
    options = {"positive": "a", "exact_labels": True}
    assert local_sample(predictions, labels, **options)[0].r1 == 0.25
    result = entropy(predictions, labels, radius=[0, 0.25], draws=None, **options)
    assert result.patterns.tolist() == [0, 1]
