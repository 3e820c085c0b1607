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
        (LAMP, "The Orb 12 costs [[€40]]."),
        (LAMP, "The Orb 12 costs [[40 euros]]."),
        (LAMP, "The Orb 12 costs [[$12]]."),
        (LAMP, "The Orb 12 costs [[less than $40]]."),
        (LAMP, "The Orb 12 weighs [[2 kg]]."),
        (LAMP, "The Orb 12 weighs [[1400]] g."),
        (LAMP, "The Orb 12 has a [[2-month]] warranty."),
        (LAMP, "The Orb 12 has a warranty of [[2 months]]."),
        (LAMP, "The Orb 12 has a [[40-year]] warranty."),
        (LAMP, "The Orb 12 has a [[12-year]] warranty."),
        (LAMP, "The Orb 12 has no [[warranty]]."),
        (LAMP, "The Orb 12 comes without a [[warranty]]."),
        (LAMP, "The Orb 12 does not have a [[warranty]]."),
        (LAMP, "The Orb 12 is out of [[stock]]."),
        (LAMP, "The Orb 12 has the SKU [[AB-123]]."),
        (orb(price_usd="19.99"), "Orb costs [[£19.99]]."),
        (orb(dose="5 mg"), "The dose of Orb is [[5 g]]."),
        (orb(storage="2 TB"), "Orb has [[2 GB]] of storage."),
        (orb(budget="€7.5 billion"), "Orb has a budget of [[€7.5]]."),
        (orb(budget="€7.5 billion"), "Orb has a budget of [[€7.5 million]]."),
        (orb(rent="CHF 2'310"), "Orb has a rent of [[CHF 310]]."),
        (orb(rent="2 310,75 €"), "Orb has a rent of [[310,75 €]]."),
        (orb(depth="15–30 cm"), "Orb has a depth of [[30 cm]]."),
        (orb(volume=">5 l"), "Orb has a volume of [[5 l]]."),
        (orb(volume=">5 l"), "Orb has a volume of [[under 5 l]]."),
        (orb(volume="6 x 330 ml"), "Orb has a volume of [[330 ml]]."),
        (orb(profit="-$900"), "Orb has a [[profit]] of [[$900]]."),
        (orb(profit="($900)"), "Orb has a [[profit]] of [[$900]]."),
        (orb(gauge="2 1/4 lb"), "Orb has a gauge of [[4 lb]]."),
        (orb(mass="7 lb 9 oz"), "Orb has a mass of [[7 lb]]."),
        (orb(pace="12 knots"), "Orb has a pace of [[12 mph]]."),
        (orb(mass="1.4E+03"), "Orb has a mass of [[1.4]]."),
        (orb(rooms="64"), "Orb has [[forty-six]] rooms."),
        (orb(net_grams="450"), "Orb is [[450 kg]]."),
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
        (orb(mass="1.4E+03"), "Orb has a mass of 1,400."),
        (orb(mass="2.5E-03 kg"), "Orb has a mass of 2.5 g, or 2.5E-03 kg."),
        (orb(price="less than £20"), "Orb costs less than £20."),
        (orb(price="19.99", currency="EUR"), "Orb costs €19.99."),
        (orb(warranty="none"), "Orb has no warranty."),
        (orb(in_stock="no"), "Orb is out of stock."),
        (orb(discount="0.15"), "Orb is 15% off."),
        (orb(salary="85000"), "Orb earns 85k."),
        (orb(revenue="3200000"), "Orb has a revenue of $3.2m."),
        (orb(temp_c="5"), "Orb works at 5 °C."),
        (orb(weight="'-5 kg"), "Orb weighs -5 kg."),
        (orb(attendance="36000"), "Orb played in front of 36,000 fans."),
        (orb(rent="CHF 2'310"), "Orb has a rent of CHF 2,310."),
        (orb(rent="2 310,75 €"), "Orb has a rent of €2,310.75."),
        (orb(depth="15–30 cm"), "Orb has a depth between 15 and 30 cm."),
        (orb(depth="15–30 cm"), "Orb has a depth of up to 30 cm."),
        (orb(size="40 x 25 cm"), "Orb is 25 cm across."),
        (orb(volume=">5 l"), "Orb has a volume of over 5 litres."),
        (orb(volume="6 x 330 ml"), "Orb has six cans of 330 ml."),
        (orb(gauge="2 1/4 lb"), "Orb has a gauge of 2.25 lb."),
        (orb(mass="7 lb 9 oz"), "Orb has a mass of 121 oz."),
        (orb(pace="90 km/h"), "Orb has a pace of 25 metres per second."),
        (orb(rooms="64"), "Orb has sixty-four rooms."),
        (orb(net_grams="450"), "Orb is 0.45 kg."),
        ({"name": "Orb 2", "rooms": "3"}, "Orb 2 has 3 rooms."),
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
