from hypothesis import given
from hypothesis import strategies as st

from modelsvc import ordering
from modelsvc.proposals import ProposedMessage, ProposedSegment


def message(*likeliest, splits=()):
    return ProposedMessage((ProposedSegment(0, 5, likeliest[0][0], likeliest),), splits)


def test_doubt_is_the_corrections_expected_for_each_word():
    messages = [message(("a", 0.75), splits=((3, 0.25),)), message(("a", 0.5), ("b", 0.5))]
    assert ordering.doubt(messages, 100 - ordering.EXTRA_WORDS) == 0.01


def test_a_rare_code_counts_even_as_second_choice():
    expected = ordering.expected_counts([message(("a", 0.75), ("b", 0.25))] * 4)
    assert ordering.rarity(expected, {"b"}, 100 - ordering.EXTRA_WORDS) == 0.01


@given(st.dictionaries(st.text(max_size=2), st.integers(0, 1000)))
def test_rare_codes_are_the_least_used_and_come_nearest_to_their_share(counts):
    rare = ordering.rare_codes(counts)
    others = [count for code, count in counts.items() if count and code not in rare]
    assert bool(rare) == any(counts.values())
    assert all(0 < counts[code] <= min(others, default=1000) for code in rare)
    excess = sum(counts[code] for code in rare) - ordering.RARE_SHARE * sum(counts.values())
    assert len(rare) <= 1 or excess <= max(counts[code] for code in rare) / 2 + 1e-6
    assert not others or -excess <= min(others) / 2 + 1e-6


def test_codes_that_are_hardly_expected_do_not_crowd_out_a_rare_one():
    assert ordering.rare_codes({"usual": 88, "seldom": 12, "unused": 0.1}) == {"seldom", "unused"}
