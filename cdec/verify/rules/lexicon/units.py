"""Units of measure, and the fields that imply one kind of them."""

# "size:spellings". Size 0 does not convert. A spelling may have two meanings, as "pound" has.
MEASURES = {
    "money": """0:$,dollar,usd,cad,aud 0:£,pound,gbp 0:€,euro,eur 0:¥,yen,jpy,yuan,cny
        0:₹,rupee,inr 0:franc,chf""",
    "mass": """1e-6:mcg,μg,microgram 0.001:mg,milligram 1:g,gram,gramme 1000:kg,kilogram,kilo
        1e6:tonne,ton 28.3495:oz,ounce 453.592:lb,pound""",
    "length": """0.001:mm,millimetre,millimeter 0.01:cm,centimetre,centimeter 1:m,metre,meter
        1000:km,kilometre,kilometer 0.0254:inch,inches 0.3048:ft,foot,feet 0.9144:yd,yard
        1609.344:mi,mile""",
    "volume": "0.001:ml,millilitre,milliliter 0.01:cl 1:l,litre,liter 0:gallon 0:pint",
    "duration": """1:sec,seconds 60:min,minute 3600:h,hr,hour 86400:day 604800:week
        2629800:month 31557600:yr,year""",
    "data": "1:kb,kilobyte 1e3:mb,megabyte 1e6:gb,gigabyte 1e9:tb,terabyte",
    "electric": "0:v,volt 0:amp,ampere 0:mah",
    "power": "1:w,watt 1000:kw,kilowatt 745.7:hp,horsepower",
    "frequency": "1:hz,hertz 1e3:khz 1e6:mhz 1e9:ghz",
    "temperature": "0:celsius,centigrade 0:fahrenheit 0:kelvin",
    "share": "1:%,percent",
}

# A bare number in such a field is of this kind, in a unit that the record does not give.
MEASURED = {
    "money": "price cost salary revenue income budget fee",
    "mass": "weight mass",
    "length": "height length width depth elevation altitude diameter distance",
    "duration": "warranty guarantee duration runtime age",
    "temperature": "temperature temp",
    "share": "discount percentage",
}

CURRENCY_SIGNS = frozenset("$£€¥₹")
SHORT_SCALES = {"k": 1e3, "mn": 1e6, "bn": 1e9}
