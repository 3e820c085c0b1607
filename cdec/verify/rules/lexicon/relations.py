"""What field names mean: the words that texts use for them, and the kind of value they hold."""

from enum import StrEnum

from cdec.verify.grammar import word_set

# "names | companions". A field whose name holds one of the names is announced in a text by any of
# them. The companions are backed by such a field, but do not say which value comes next.
RELATIONS = """
    birth born birthplace birthday dob geboren geburt * | native nee hail life
    death die dead deceased gestorben sterbe † | passed away life killed
    spouse wife husband married | partner wed
    child son daughter | father mother parent
    parent father mother | son daughter child company subsidiary owned
    predecessor preceded previous | after follow succeeded sequel prequel before replaced
    successor succeeded followed subsequent | before preceded sequel prequel after next replaced
    founded established foundation formed inception founder | created started opened erected began
    author write | book novel work penned
    creator created | character invented made
    director directed | film movie head
    producer produced | made
    publisher published | released book printed
    editor edited |
    architect designer designed | building
    builder built constructed construction | erected building made
    manufacturer manufactured maker brand | made built produced make
    owner owned | belongs property
    operator operated operating | run managed organisation organization
    manager managed coach | head led charge
    leader lead | head governed run ruled charge president mayor leadership government
    starring star cast | actor actress film movie appeared role acted
    artist performer performed | musician band singer album song recorded music member played
    release released | came launched published out
    broadcast aired | shown channel television
    composer composed | music write
    completed completion finished ended | built building constructed
    opened opening inaugurated |
    alma education educated graduated studied attended | school university college student alumnus
    award prize | win received recipient honoured honored earned
    nationality citizenship citizen | national native
    residence resides lives | resident home
    buried burial resting | rest grave
    capital | city
    language speak | official
    currency | money
    population inhabitants residents | people density populated
    ethnic | group people population inhabitants live community
    religion | faith religious practised
    party | politician political member
    office | politician political served held position elected
    occupation profession | career job worked
    club team verein | played player member side squad football footballer signed career
    league | compete played
    position | played player
    ground stadium | home played
    genre | music musical musician style performer performed band played
    instrument | musician played player
    label | signed record recording musician released
    ingredient | dish food contains recipe made cooked
    course | dish food meal
    cuisine food | dish meal menu restaurant eat eatery dining dine fare specialises specializes
    eat | restaurant eatery dining food
    material | made crafted constructed built
    colour color | finish shade finished
    price cost | £ $ € pound dollar euro spend pay bracket retail sale charge
    rating rated | star review score customer ranked satisfaction consumer feedback
    family kid child | friendly welcome adult suitable oriented orientated environment atmosphere
    near close nearby next beside | far adjacent vicinity proximity distance
    weight weighs mass | kg g lb oz heavy
    height tall | m cm ft inch high stands
    length long | m km cm ft mile inch
    width wide | m cm mm ft inch
    depth deep | m cm mm ft inch
    elevation altitude | m ft above sea level high height
    area | square km m mile covers region district neighbourhood neighborhood
    density | square km inhabitants people
    capacity | holds seats l ml
    volume | holds l ml
    runtime duration | min h long lasts running length seconds
    battery | h lasts charge life
    warranty guarantee | month covered backed
    stock | available availability
    speed velocity | km h mile second fast
    temperature | degrees kelvin celsius
    power | w engine
    pages | long book
    staff employees | employs members people workers
    attendance | fans spectators crowd watched
    salary wage | earns paid
    discount | off
    students | enrolled body population
    revenue income | earns earned £ $ €
    budget | cost £ $ €
    gross | earned £ $ €
    headquarters headquartered | based
    location located situated | based city town region country
    country | nation originates origin national dish food
    region | originates origin
    origin originates | hails native roots born
    active | career started began performing since
    start begin | since
    end finished | until
    discovered discoverer discovery | found
    abbreviation abbreviated | short
    nickname alias | aka stage
    affiliation affiliated | member associated
    isbn issn oclc lccn icao iata code | identifier id book
    discipline field | academic subject studies
    surface | made paved
    tenant | occupies houses hosts
    mission crew | member flew
    selected selection | chosen hired picked joined
    format media | published available form
"""

# "verbs | prepositions | words in the names of the fields that may come next".
FRAMES = """
    made crafted built | of from | material fabric ingredient
    come came available offered | in | colour color size material finish flavour flavor format
    made manufactured | by | brand manufacturer maker company
    made manufactured | in | made origin country
    work | for | employer company organisation organization department team
    employed | by | employer company organisation organization department
"""

# A text that names one of a pair cannot mean the other.
OPPOSITES = (("birth", "death"),)

# These parts of a field's name say nothing about which relation it is.
VAGUE = word_set(
    """name number date place type title year total value id no code size current main part
    official full count range group subject article caption image time day month"""
)


class Kind(StrEnum):
    """What a field holds, as far as its name or its value tells."""

    UNKNOWN = "value"
    NAME = "name"
    PERSON = "person"
    BODY = "organisation"
    PLACE = "place"
    TIME = "date"
    AMOUNT = "number"
    CLASS = "description"
    THING = "thing"
    QUALITY = "quality"


KIND_WORDS = {
    Kind.NAME: word_set("name subject fullname playername kurzname langname alias nickname"),
    Kind.PERSON: word_set(
        """spouse author director producer creator founder leader manager coach architect editor
        wife husband supervisor predecessor successor children parents father mother relatives
        starring president mayor composer writer designer partner chairman advisor"""
    ),
    Kind.BODY: word_set(
        """club clubs team teams label employer company publisher manufacturer brand maker
        university college
        school mater institution institutions league organisation organization verein vereine"""
    ),
    Kind.PLACE: word_set(
        """place city town country state county region province district location residence origin
        hometown address headquarters capital municipality birthplace near area ground ort
        land"""
    ),
    Kind.TIME: word_set("date year years birthday datum jahr jahre"),
    Kind.CLASS: word_set("occupation occupations profession type category position role job beruf"),
    Kind.THING: word_set(
        """instrument instruments genre genres sport religion material colour color ingredient
        ingredients award awards currency language food cuisine"""
    ),
    Kind.QUALITY: word_set("rating price nationality citizenship status"),
}

# Before "name", these mean a name of the record's own subject.
OWN_NAMES = word_set("birth full first last given native real other official short display")

# After one of these and "in", "at" or "on" comes a place or a time.
PLACING = word_set(
    """born died located situated based headquartered buried lives lived resides raised founded
    established geboren gestorben"""
)
