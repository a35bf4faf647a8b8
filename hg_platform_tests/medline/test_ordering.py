import pytest

from hg_platform.errors import InputError
from hg_platform.medline.ordering import numbered_within, order_files


def mirror(year, baseline, updates=()):
    folders = {"baseline": baseline, "updatefiles": updates}
    return [f"{folder}/pubmed{year}n{n:04d}.xml.gz" for folder, numbers in folders.items() for n in numbers]


def test_a_collection_applies_in_natural_order():
    names = ["a/x.xml", "pubmed_0_to_99.xml", "Pubmed_200_to_299.xml", "pubmed_1000_to_1099.xml"]
    order = order_files(names[::-1])
    assert (order.names, order.partial, order.baseline_year) == (names, None, None)


def test_a_new_year_takes_over_only_when_it_runs_unbroken_to_its_first_update():
    old = mirror(26, [1, 2], [3])
    for arriving in (mirror(27, [1]), mirror(27, [1, 2, 3]), mirror(27, [1, 3], [4]), mirror(27, [], [4])):
        waiting = order_files(old + arriving)
        assert (waiting.names, waiting.partial, waiting.obsolete) == (old, None, set())

    new = mirror(27, [1, 2, 3], [4, 5])
    whole = order_files(new + old)
    assert (whole.names, whole.baseline_year, whole.obsolete) == (new, 2027, set(old))


def test_a_trial_of_a_new_year_does_not_replace_a_whole_old_one():
    old = mirror(26, [1, 2], [3])
    assert order_files(old + mirror(27, [1]), left_out=mirror(27, [2], [3])).names == old


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (mirror(26, [1, 2]), "no update file shows where the baseline ends"),
        (mirror(26, [], [3, 4]), "files missing: n0001 to n0002"),
        (mirror(26, [2, 3, 7], [9]), "files missing: n0001, n0004 to n0006, n0008"),
    ],
)
def test_a_first_load_says_why_it_is_partial(names, reason):
    order = order_files(names)
    assert (order.names, order.partial, order.gap) == (names, reason, None)


def test_a_gap_among_updates_is_named_unless_it_is_meant():
    names = mirror(26, [1], [2, 5])
    assert order_files(names).gap.startswith("updatefiles/pubmed26n0003.xml.gz is missing")

    meant = order_files(names, left_out=mirror(26, [], [3, 4]))
    assert (meant.gap, meant.partial) == (None, "files left out: n0003 to n0004")


def test_a_mirror_and_a_collection_do_not_mix():
    with pytest.raises(InputError, match=r"export\.nbib"):
        order_files([*mirror(26, [1]), "export.nbib"])


def test_a_range_goes_by_nlms_numbers_or_else_by_place():
    assert numbered_within(mirror(26, [7, 8], [9]), range(8, 10)) == set(mirror(26, [8], [9]))
    assert numbered_within(["b10.xml", "b9.xml", "a.xml"], range(1, 3)) == {"a.xml", "b9.xml"}
