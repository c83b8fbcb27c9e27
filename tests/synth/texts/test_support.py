import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
import pytest

from goldseed.gold.errors import InputError
from goldseed.synth.texts.support import MISTAKEN_FOR, support_messages


def messages(seed, plain=23, hard=17):
    return support_messages(np.random.default_rng(seed), plain=plain, hard=hard)


def texts(source):
    return [item.data["text"] for item in source.gold.items]


@pytest.mark.parametrize("seed", range(3))
def test_no_two_messages_are_alike(seed):
    pairs = combinations((text.split() for text in texts(messages(seed))), 2)
    assert max(SequenceMatcher(None, one, other).ratio() for one, other in pairs) < 0.6


def test_a_seed_gives_the_same_messages_and_another_gives_fresh_ones():
    assert messages(1).gold == messages(1).gold
    assert len(set(texts(messages(1))) & set(texts(messages(2)))) <= 2


def test_every_pattern_is_worded_in_full():
    assert not [text for text in texts(messages(0, plain=42, hard=42)) if re.search(r"[][{}|#]|  ", text)]


def test_intents_are_balanced_and_each_hard_message_rests_on_a_rule_of_the_guidelines():
    source = messages(0, hard=20)
    guidelines, tags = source.documents["guidelines.md"].decode(), source.gold.all_shapes()
    assert min(Counter(tags.labels).values()) >= 4
    assert all(f"| `{label}` |" in guidelines for label in tags.labels)
    hard = tags.where(lambda tag: tag.attributes)
    assert all(tag.attributes[MISTAKEN_FOR] in set(tags.labels) - {tag.label} for tag in hard)
    assert {str(tag.attributes["rule"]) for tag in hard} == set(re.findall(r"^(\d)\. ", guidelines, re.M))


def test_every_confusion_goes_both_ways_equally_often():
    hard = messages(0, plain=0, hard=20).gold.all_shapes()
    confusions = Counter((tag.label, tag.attributes[MISTAKEN_FOR]) for tag in hard)
    assert all(confusions[wrong, right] == count for (right, wrong), count in confusions.items())


def test_more_messages_than_patterns_are_refused():
    with pytest.raises(InputError, match="would repeat"):
        messages(0, plain=500)
