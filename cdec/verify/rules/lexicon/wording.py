"""Words that carry a sentence without adding to it, and words that always add something."""

from cdec.verify.grammar import word_set

# They link the record's values or name a broad class, so their absence from it proves nothing.
LINKING = word_set(
    """able according add addition additionally all allow along also alternative amount appear
    approximately area associate available base become became begin began belong better often bring
    call called can carry text categorise categorize category cater certain check choice choose
    class classify come came comes common compose comprise consider consist contain count cover
    create current currently describe design designate detail different employ equal equip
    establishment example exactly exist fall feature field figure find found fit follow form formal
    full further furthermore general get give gave given go goes going went got group happen held
    hold home house identify include incorporate individual instance involve item itself keep kind
    know knew known later level lie lies list live locate location look made main make mainly
    measure meanwhile mean member model moreover name near nearby need note number offer official
    one operate option order originally overall part particular people person piece place play plus
    point possess present presently previously primarily prior product provide put range reach
    receive refer regard relate relation represent require respectively result run ran said say see
    seen sell sold serve service set show shown side similar sit site situate size sort specific
    specifically spot stand start state style supply take taken took term thing time title total try
    turn type unit use usually value variety various venue version visit want way work year
    professional typically simply together today genannt bekannt eigentlich spielt spielte steht
    stand heute derzeit ebenda"""
)

# Praise, rank, status, colours and materials: never mere wording.
CLAIMS = word_set(
    """acclaimed amazing authentic award awesome awful beautiful beloved best bestseller bestselling
    brilliant celebrated charming comfortable controversial cosy cozy delicious disgraced
    distinguished durable elegant eminent excellent exceptional exclusive exquisite fabulous famed
    famous fantastic favorite favourite finest former fresh gorgeous greatest guarantee guaranteed
    handmade healthy iconic ideal incredible influential innovative largest legendary lifetime
    lovely luxurious luxury newest notorious oldest organic outstanding perfect pioneering popular
    premium prestigious prolific prominent reliable renowned retired revolutionary smallest stunning
    stylish successful superb superior tallest tasty terrible ultimate unbeatable unique unmatched
    winning wonderful worst biggest ehemaliger ehemalige
    red orange yellow green blue purple pink brown black white grey gray beige navy gold silver
    aluminium aluminum bamboo brass ceramic copper cotton glass leather linen nylon oak plastic
    polyester rubber silk steel titanium wood wooden wool"""
)

# Each line is one meaning, so a value that holds one of its words backs the rest.
SYNONYMS = """
    cheap inexpensive low affordable budget
    expensive high costly pricey pricy
    moderate average mid medium middle reasonable
    low poor bad badly
    high good great top
    centre center central downtown middle heart
    city town
    river riverside riverfront waterfront riverbank
    cafe coffee coffeehouse shop
    pub bar tavern
    shop store
    less under below lower
    more over above higher
    football soccer footballer fussball fussballspieler fussballspielerin
    actor actress
    writer author novelist
    singer vocals vocalist voice sing
    film movie
    television tv
    lawyer attorney law
    athletics athlete
    hardcover hardback
    paperback softcover
    grey gray
    colour color
    aluminium aluminum
    saint st
    mount mt
    doctor dr
    junior jr
    m metre meter
    cm centimetre centimeter
    mm millimetre millimeter
    km kilometre kilometer
    kg kilogram kilo
    g gram gramme
    l litre liter
    ml millilitre milliliter
    lb lbs pound
    oz ounce
    ft foot feet
    sq square
    h hr hrs hour
    min minute
    w watt
    v volt
    gb gigabyte
    tb terabyte
    £ pound gbp
    $ dollar usd
    € euro eur
    % percent
    celsius centigrade c
    fahrenheit f
"""

# Units that leave a value a plain amount.
UNITS = word_set("m cm mm km ft inch mile kg g mg lb oz l ml w v mb gb tb mah h min £ $ €")
