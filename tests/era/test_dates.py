import time

import pytest

from compatshim.era import parse_era


@pytest.mark.parametrize(
    ("text", "day", "torch"),
    [
        ("2020", "2020-12-31", "1.7.1"),
        ("2020-02", "2020-02-29", "1.4.0"),
        ("2020-3", "2020-03-31", "1.4.0"),
        ("2020-04-20", "2020-04-20", "1.4.0"),
        ("2020-04-21", "2020-04-21", "1.5.0"),
        (" Torch-1.4 ", "2020-04-20", "1.4.0"),
        ("torch-1.1", "2019-08-07", "1.1.0"),
        ("torch-1.8", "2021-06-14", "1.8.1"),
        ("torch-1.8.0", "2021-03-24", "1.8.0"),
    ],
)
def test_an_era_is_the_last_day_of_what_it_names(text, day, torch):
    era = parse_era(text)
    assert (era.day, era.version("torch"), era.too_early) == (day, torch, False)


def test_a_day_stands_for_the_release_of_every_package():
    era = parse_era("2020-03-17")
    assert [era.version(it) for it in ("torchvision", "numpy", "python")] == ["0.5.0", "1.18.2", "3.8.0"]


@pytest.mark.parametrize("text", ["2017", "2018-03", "torch-0.4", "torch-0.3.1"])
def test_an_early_era_acts_as_the_oldest_release(text):
    era = parse_era(text)
    assert era.too_early and era.version("torch") == "1.0.0"


def test_this_year_ends_today():
    assert parse_era(time.strftime("%Y")).day == time.strftime("%Y-%m-%d")


@pytest.mark.parametrize("text", ["", "soon", "20", "2020-13", "2021-02-29", "2020/03", "1.4", "torch-1", "torch-x.y"])
def test_a_wrong_era_shows_the_accepted_forms(text):
    with pytest.raises(ValueError, match=r"is not an era.*2020-03-17.*torch-1\.4"):
        parse_era(text)


@pytest.mark.parametrize("text", ["2999", "2999-01-01", "torch-99.0", "torch-1.14"])
def test_a_future_era_is_refused(text):
    with pytest.raises(ValueError, match=r"future.*torch-1\.4"):
        parse_era(text)
