"""The words that a writer adds to a source's own. It means little that the source lacks them."""

import re

from gonogo.text.content_words import root


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


RETELLING = _roots("""
    however despite include various several additional addition provide passage information mention suggest indicate
    state according article text summary describe discuss overall main specific certain based following due between
    around during before after through within well like actually really known called one two more most all many make use
    get way important note regarding related involve highlight report said say eventually ultimately typically generally
    often usually currently recently up out over different
""")
OF_FIELDS = _roots("""
    offer feature serve specialize located situated available accept allow permitted welcome suitable come hold receive
    operate open close hours day week vary business establishment place spot venue option amenity facility table data
    list compare range total average currently though although take run last per am pm customer only three four
    five six seven eight nine ten
""")
"""What it takes to make sentences of keys and values. Figures have a check of their own."""
OF_REVIEWS = _roots("""
    customer reviewer review patron guest visitor buyer user people diner others another few feedback comment experience
    praise enjoy appreciate love commend compliment recommend complain complaint criticize express disappointed
    disappointment dissatisfaction unhappy satisfied impressed pleased found find felt thought speak cite particularly
    especially highly overwhelmingly mostly somewhat bit appear seem look seek those anyone choice destination room
    improvement issue concern drawback aspect quality selection variety positive negative mixed favorable popular
    regarded liked good great excellent high poor
""")
"""What it takes to sum up opinions."""
OF_SCHEMAS = _roots("business restaurant store shop hotel product item offers accepts allowed included available")
"""The words of a key that an answer need not repeat, as in "store has parking" or "pets allowed"."""

SUMS_UP = re.compile(
    r"\b(?:customers?|review\w*|patrons?|guests?|visitors?|buyers?|users?|diners|staff|feedback|prais\w+|complain\w+|another"
    r"|others|popular|well.(?:liked|regarded|received)|(?:good|great|solid|excellent) (?:choice|option|place|spot))\b"
    r"(?! (?:can|cannot|may|must|will|have to|are able)\b)",
    re.IGNORECASE,
)

_TOPICS = {
    "verdict": "positive negative mixed favorable popular regarded",
    "rating": "rating rated star score",
    "price": "price pricey priced overpriced cost fee fare expensive cheap cheapest affordable value dollar",
    "staff": "staff service server waiter waitress employee bartender barista reception host",
    "manner": "friendly nice kind sweet helpful attentive welcoming polite courteous",
    "speed": "wait slow quick fast prompt delay minute",
    "noise": "noise noisy loud quiet",
    "cleanliness": "clean cleanliness spotless dirty sticky filthy",
    "mood": "atmosphere ambience ambiance vibe setting decor environment",
    "taste": "food dish meal cuisine delicious tasty flavor flavorful yummy",
    "size": "portion generous huge large big small tiny tight cramped space limited",
    "weight": "weight weigh heavy heaviest light lightest",
}
TOPIC_OF = {each: f"#{name}" for name, text in _TOPICS.items() for each in _roots(text)}
"""Words that lead to the same field or review. Whether they agree is for the model to say."""
