import pytest

from .marks import assert_marks

LAMP = {
    "name": "Orb 12",
    "price": "$40",
    "weight": "1.5 kg",
    "warranty": "2 years",
    "in_stock": "yes",
    "sku": "AB-00123",
}
SHOP = {"name": "Orb", "opens": "09:00", "closes": "17:30"}


def orb(**fields):
    return {"name": "Orb"} | fields


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (LAMP, "The Orb 12 costs [[€]]40."),
        (LAMP, "The Orb 12 costs 40 [[euros]]."),
        (LAMP, "The Orb 12 costs $[[12]]."),
        (LAMP, "The Orb 12 costs [[less than]] $40."),
        (LAMP, "The Orb 12 weighs [[2]] kg."),
        (LAMP, "The Orb 12 weighs [[1400]] g."),
        (LAMP, "The Orb 12 has a [[2-month]] warranty."),
        (LAMP, "The Orb 12 has a warranty of 2 [[months]]."),
        (LAMP, "The Orb 12 has a [[40-year]] warranty."),
        (LAMP, "The Orb 12 has a [[12-year]] warranty."),
        (LAMP, "The Orb 12 has [[no]] warranty."),
        (LAMP, "The Orb 12 comes [[without]] a warranty."),
        (LAMP, "The Orb 12 does [[not]] have a warranty."),
        (LAMP, "The Orb 12 is [[out of stock]]."),
        (LAMP, "The Orb 12 has the SKU [[AB-123]]."),
        (orb(price_usd="19.99"), "Orb costs [[£]]19.99."),
        (orb(dose="5 mg"), "The dose of Orb is 5 [[g]]."),
        (orb(storage="2 TB"), "Orb has 2 [[GB]] of storage."),
        (SHOP, "Orb closes at [[5:30 am]]."),
        (orb(released="2023-10-15"), "Orbは2023年10月[[16]]日。"),
    ],
)
def test_a_wrong_amount_is_marked(fields, text):
    assert assert_marks(fields, text).faithfulness < 0.75


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (LAMP, "The Orb 12 costs 40 dollars and weighs 1500 g."),
        (LAMP, "The Orb 12 weighs 3.3 pounds and has a 24-month warranty."),
        (LAMP, "The Orb 12 costs no more than $40."),
        (orb(price="less than £20"), "Orb costs less than £20."),
        (orb(price="19.99"), "Orb costs €19.99."),
        (orb(warranty="none"), "Orb has no warranty."),
        (orb(in_stock="no"), "Orb is out of stock."),
        (orb(discount="0.15"), "Orb is 15% off."),
        (orb(salary="85000"), "Orb earns 85k."),
        (orb(revenue="3200000"), "Orb has a revenue of $3.2m."),
        (orb(temp="5"), "Orb works at 5 °C."),
        (orb(weight="'-5 kg"), "Orb weighs -5 kg."),
        (orb(attendance="36000"), "Orb played in front of 36,000 fans."),
        (orb(state="CA"), "Orb is in California."),
        (orb(state="New York"), "Orb is in NY."),
        (orb(released="2023-10-15"), "Orbは10月15日。"),
        (orb(released="2023年10月15日"), "Orb was released on 15 October 2023."),
        (orb(opens="5:30 PM"), "Orb opens at 17:30."),
        (SHOP, "Orb opens at 9 am and closes at 5:30 p.m."),
    ],
)
def test_the_same_amount_in_other_words_is_not(fields, text):
    assert_marks(fields, text)


def test_a_countrys_code_is_not_a_states():
    assert_marks(orb(country="CA"), "Orb is in [[California]].")
