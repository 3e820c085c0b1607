"""Claims that arithmetic settles, with no model."""

import pytest

from cdec.verify.verifier import Code

from .marks import audit

SHOP = {"name": "Wick & Co", "sales_2022": "620", "sales_2023": "480"}
BAG = {"name": "Rover", "colours": "teal, sand, plum"}
SHELF = {
    "owner": "Ida Lorn",
    "books": [
        {"title": "Tin Sky", "genre": "crime", "pages": 210, "year": 2003},
        {"title": "Low Sun", "genre": "crime", "pages": 340, "year": 1999},
        {"title": "Ash Road", "genre": "poetry", "pages": 95, "year": 2011},
    ],
}
GAME = {"home": "Oxby", "away": "Marl", "home_score": "2", "away_score": "5"}
LIFE = {"name": "Ida Lorn", "born": "1931-09-20", "died": "2004-02-11"}
HALL = {"name": "Elm Hall", "seats": "730", "opened": "2021-06-05", "cost_usd_m": "12"}
MEDALS = {"team": "Norland", "gold": "4", "silver": "11", "bronze": "8"}


def codes(fields, text):
    return {span.code for span in audit({"table": fields}, text).unsupported_spans}


@pytest.mark.parametrize(
    ("fields", "claim", "right", "wrong", "working"),
    [
        (SHOP, "Sales {} from 620 to 480.", "fell", "rose", "from 620 to 480 is a decrease"),
        (SHOP, "Sales fell by {} in 2023.", "140", "160", "620 − 480 = 140"),
        (SHOP, "Sales were {} in 2023.", "lower", "higher", "480 < 620"),
        (BAG, "Rover comes in {} colours.", "three", "five", "colours has 3 items"),
        (SHELF, "Ida Lorn has {} crime books.", "two", "three", "books has 2 such items of 3"),
        (SHELF, "The books total {} pages.", "645", "655", "210 + 340 + 95 = 645"),
        (SHELF, "Low Sun has {} pages than Tin Sky.", "more", "fewer", "340 > 210"),
        (SHELF, "{} has the most pages.", "Low Sun", "Tin Sky", "greatest pages is 340 (Low Sun)"),
        (SHELF, "Tin Sky came {} Ash Road.", "before", "after", "year is 2003"),
        (GAME, "{} won.", "Marl", "Oxby", "Marl 5, Oxby 2"),
        (GAME, "Marl won {}.", "5-2", "5-3", "Marl 5, Oxby 2"),
        (LIFE, "Ida Lorn died aged {}.", "72", "73", "from 1931-09-20 to 2004-02-11 is 72 years"),
        (HALL, "Elm Hall opened on a {}.", "Saturday", "Monday", "2021-06-05 is a Saturday"),
        (HALL, "Elm Hall has over {} seats.", "700", "800", "seats is 730"),
    ],
)
def test_a_claim_is_worked_out_and_the_working_shown(fields, claim, right, wrong, working):
    true, false = (audit({"table": fields}, claim.format(word)) for word in (right, wrong))
    assert not true.unsupported_spans
    assert any(working in (token.evidence or "") for token in true.tokens)
    (span,) = false.unsupported_spans
    assert span.code is Code.CONTRADICTED
    assert working in span.reason


@pytest.mark.parametrize(
    ("fields", "true", "false"),
    [
        (MEDALS, "Norland has 23 medals.", "Norland has 25 medals."),
        (HALL, "Elm Hall cost $12 million.", "Elm Hall cost $12 billion."),
        (HALL, "Elm Hall has nearly 750 seats.", "Elm Hall has nearly 700 seats."),
        (HALL, "It has seven hundred and thirty seats.", "It has seven hundred and three seats."),
        (HALL, "Elm Hall opened on 5 June 2021.", "Elm Hall opened on 6 May 2021."),
        ({"was": "90", "now": "65"}, "That is 25 off.", "That is 35 off."),
        ({"place": "21"}, "It came twenty-first.", "It came twenty-third."),
        ({"from": "03/04/2020", "to": "25/04/2020"}, "From 3 April 2020.", "From 4 March 2020."),
        ({"from": "03/04/2020", "to": "04/25/2020"}, "From 4 March 2020.", "From 3 April 2020."),
        ({"from": "03.04.2020"}, "From 3 April 2020.", "From 4 March 2020."),
        ({"step_free": "yes"}, "It is step-free.", "It is not step-free."),
    ],
)
def test_a_number_or_a_date_in_another_form(fields, true, false):
    assert not codes(fields, true)
    assert codes(fields, false)


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"name": "Orb", "price": "40"}, "Orb costs $40."),
        ({"name": "Orb", "weight": "40"}, "Orb weighs 40 kg."),
        ({"name": "Orb", "price": "40"}, "Orb is cheaper than others."),
        ({"name": "Orb", "price": "40"}, "Orb is the largest."),
        ({"from": "03/04/2020"}, "From 3 April 2020."),
        (SHELF, "Half of the books are long."),
        (SHELF, "Ida Lorn has two books about murders."),
    ],
)
def test_what_nothing_settles_is_unverified_and_no_error(fields, text):
    verdict = audit({"table": fields}, text)
    assert verdict.status == "needs_review"
    assert [span.code for span in verdict.unsupported_spans] == [Code.UNVERIFIED]
    assert not verdict.errors


@pytest.mark.parametrize(
    "fields", [{"price_usd": "40"}, {"price": "40", "currency": "USD"}, {"price": "$40"}]
)
def test_a_currency_that_the_record_gives_anywhere_is_backed(fields):
    assert not codes(fields, "It costs $40.")


DAYS = {
    "days": [
        {"date": f"2020-05-0{day}", "temp": temp, "clouds": clouds}
        for day, temp, clouds in [(1, 7.8, 8), (2, 24.9, 60), (3, 15.2, 100)]
    ]
}
REVIEWS = {"visits": [{"review_stars": stars} for stars in (3, 4, 2)]}
ORDERS = {
    "rows": [
        {"buyer": buyer, "state": state, "quantity": quantity, "sales_eur": sales}
        for buyer, state, quantity, sales in [
            ("Oxby", "shipped", 2, 300),
            ("Oxby", "shipped", 5, 350),
            ("Oxby", "late", 4, 100),
            ("Marl", "shipped", 1, 600),
            ("Marl", "shipped", 3, 50),
        ]
    ]
}


@pytest.mark.parametrize(
    ("fields", "true", "false"),
    [
        (DAYS, "The temp ranges from 7.8 to 24.9.", "The temp ranges from 15.2 to 24.9."),
        (REVIEWS, "The stars range from 2 to 4.", "The stars range from 3 to 4."),
        (ORDERS, "Oxby placed three orders.", "Oxby placed four orders."),
        (ORDERS, "Oxby had the highest total sales.", "Marl had the highest total sales."),
        (ORDERS, "All of Marl's orders were shipped.", "All of Oxby's orders were shipped."),
        ({"users": "2000000", "sites": "3"}, "It has 2M users.", "It has 3M sites."),
        ({"weight": "1.5 kg"}, "It weighs 1500 g.", "It weighs under 1500 g."),
        ({"staff": "40"}, "It has 40 staff [2].", "Staff: [45]."),
        ({"staff": "40"}, "It has 40 staff 【2†source】.", "It has 40 staff 【shut in 1999】."),
        ({"churn": "4.1%"}, "Churn was above 4%.", "Churn was below 4%."),
        ({"built": "1874"}, "It is a 19th-century barn.", "It is an 18th-century barn."),
    ],
)
def test_a_number_or_a_row_that_fits_by_chance_settles_nothing(fields, true, false):
    assert not codes(fields, true)
    assert codes(fields, false)


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"mean_depth": "2", "max_depth": "5"}, "It has a maximum depth of 5."),
        ({"speeds": "33, 45"}, "It has 45 rpm speeds."),
        ({"name": "Sunday Post", "founded": "2021-06-05"}, "The Sunday Post began in 2021."),
        ({"seats": "40", "stalls": "20"}, "It lowered its 40 seats more than once."),
        (LIFE, "Ida Lorn taught for sixteen years."),
        (ORDERS, "Oxby has 7 shipped in total."),
        (DAYS, "Under clouds, temperatures range from 8 °C to 24 °C."),
        (DAYS, "Temperatures have highs ranging from 15 °C to 25 °C."),
        (DAYS, "Temperatures generally range from 15 °C to 25 °C."),
        (DAYS, "At night the maximum temperature is 15.2 °C."),
        (REVIEWS, "In one review, prices range from $11 to $15."),
        (DAYS, "It falls under a calm sky."),
        ({"sensors": "light, motion, heat"}, "It has a 2 MP sensor."),
        (GAME, "Oxby and Marl were tied at halftime."),
    ],
)
def test_a_claim_that_only_looks_like_arithmetic_is_not_refuted(fields, text):
    assert Code.CONTRADICTED not in codes(fields, text)


def test_a_value_of_one_item_is_not_vouched_for_in_another():
    assert not codes(SHELF, "Tin Sky has 210 pages.")
    (span,) = audit({"table": SHELF}, "Tin Sky has 340 pages.").unsupported_spans
    assert (span.text, span.reason) == ("340", "for Tin Sky, pages is 210")
