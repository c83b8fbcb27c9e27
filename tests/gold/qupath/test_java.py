import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.java import JavaClass, StreamError

LINK = JavaClass("Link", fields={"size": "I", "next": "LLink;"})


@given(st.lists(st.text() | st.none() | st.binary(max_size=300)))
def test_plain_values_survive(values):
    assert java.loads(java.dumps(values)) == values


def test_text_is_spelled_as_java_spells_it():
    assert java.dumps(["\0µ😀"]).hex() == "aced0005" + "74000a" + "c080" + "c2b5" + "eda0bd" + "edb880"


def test_a_long_string_survives():
    assert java.loads(java.dumps(["é" * 70_000])) == ["é" * 70_000]


def test_half_a_surrogate_pair_becomes_a_replacement_mark():
    assert java.loads(java.MAGIC + bytes.fromhex("740003eda0bd")) == ["\ufffd"]


def test_shared_objects_and_cycles_stay_so():
    link = LINK(size=3, next=None)
    link.fields["next"] = link
    first, [second, floats] = java.loads(java.dumps([link, [link, np.float32([1.5, 2])]]))
    assert first is second is first.fields["next"]
    assert (first.fields["size"], floats.tolist()) == (3, [1.5, 2])


def test_depth_is_limited():
    nested = []
    for _ in range(java.MAX_DEPTH):
        nested = [nested]
    with pytest.raises(StreamError, match="nest more than"):
        java.loads(java.dumps([nested]))


@pytest.mark.parametrize("empty", [[], np.float32([])])
def test_an_array_cannot_claim_more_than_the_file_holds(empty):
    with pytest.raises(StreamError, match="cut short"):
        java.loads(java.dumps([empty])[:-4] + struct.pack(">i", 2**31 - 1))


def test_a_class_cannot_descend_from_itself():
    own_parent = java.dumps([JavaClass("Loop")])[:-1] + bytes.fromhex("71007e0000")
    with pytest.raises(StreamError, match="bad parent"):
        java.loads(own_parent)
