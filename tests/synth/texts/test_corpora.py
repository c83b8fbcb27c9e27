from collections import Counter

import numpy as np
import pytest

from goldseed.gold.errors import InputError
from goldseed.synth.texts.contracts import contract_passages
from goldseed.synth.texts.tagged import comments, reviews


@pytest.mark.parametrize(
    ("corpus", "counts"),
    [(reviews, {"positive": 60, "negative": 45}), (comments, {"threat": 40, "none": 150})],
)
def test_counts_are_exact_and_no_two_texts_are_alike(corpus, counts):
    gold = corpus(np.random.default_rng(1), counts).gold
    texts = {item.data["text"] for item in gold.items}
    assert Counter(gold.all_shapes().labels) == counts
    assert len(texts) == sum(counts.values())
    assert not set("".join(texts)) & set("[]{}|#")


def test_a_request_that_cannot_be_met_is_refused():
    with pytest.raises(InputError, match="unknown label"):
        reviews(np.random.default_rng(0), {"angry": 1})
    with pytest.raises(InputError, match="would repeat"):
        comments(np.random.default_rng(0), {"threat": 2000})


def test_spans_cover_their_words_and_jurisdictions_govern_parties():
    gold = contract_passages(np.random.default_rng(0), 60).gold
    for item, spans in gold.sheets():
        words = {span.id: item.data["text"][int(span.bounds[0]) : int(span.bounds[2])] for span in spans}
        parties = [span.id for span in spans.labelled("PARTY")]
        assert all(words[id].endswith(("Ltd", "LLC", "GmbH", "plc", "LLP")) for id in parties)
        assert all("202" in words[span.id] for span in spans.labelled("DATE"))
        assert all([link.to for link in span.relations] == parties for span in spans.labelled("JURISDICTION"))
    assert any(span.relations for span in gold.all_shapes())
