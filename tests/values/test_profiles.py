import random

from untemplate.values.profiles import blended, measure, resemblance, seen_before, value_key

PRICES = ["$4.50", "$19.99", "$7.25", "$112.00"]
NAMES = ["Ada Lind", "Boris Okafor", "Chen Weiss", "Dara Quinn"]


def fit(old, new):
    return sum(resemblance(measure(old), measure(new)).values())


def test_a_profile_holds_the_fill_the_formats_and_some_values():
    profile = measure([*PRICES, None])
    assert (profile.count, profile.fill, profile.formats, profile.digits) == (5, 0.8, {"$9.9": 1.0}, 1.0)
    assert profile.samples == tuple(PRICES)


def test_a_profile_stays_small_whatever_the_column():
    pick = random.Random(1)
    profile = measure([[" ".join(pick.choices(NAMES + PRICES, k=90)) for _ in range(5)] for _ in range(500)])
    assert len(repr(profile)) < 3000


def test_values_resemble_their_own_kind_even_if_only_one_was_seen():
    assert fit(PRICES[:1], PRICES[1:]) > 0 > fit(PRICES[:1], NAMES)
    assert fit(NAMES[:1], NAMES[1:]) > 0 > fit(NAMES[:1], PRICES)


def test_a_constant_text_is_unlike_a_column_that_varied():
    assert fit(NAMES, ["Read More"] * 4) < 0


def test_small_numbers_recur_by_chance():
    assert seen_before(measure(["3"]), {value_key("3")}) < 0.2
    assert seen_before(measure(NAMES[:1]), {value_key("ADA  LIND")}) == 1


def test_one_new_value_does_not_replace_what_many_have_shown():
    profile = blended(measure(PRICES), measure(["9 €"]))
    assert profile.formats == {"$9.9": 1.0}
    assert profile.samples == ("9 €", *PRICES)
