"""Seeded filler memories for the benchmarks, with their real vectors cached on disk."""

import asyncio
import hashlib
import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import platformdirs
from numpy.typing import NDArray

from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import Embedder, Vector
from engram.providers.settings import EmbeddingSettings

CACHE = platformdirs.user_cache_path("engram") / "benchmarks"
BLOCK = 1000
SEED = 7

SENTENCES = [
    "{person} {did} the {thing} for {company} {time}.",
    "{person} thinks the {thing} is {quality} and wants it {done} {deadline}.",
    "The {thing} in {city} was {done} {time} because {reason}.",
    "{company} asked for a {quality} {thing} {deadline}; {person} will answer.",
    "Don't have the {thing} {done} before the {department} team has seen the {thing}.",
    "The {department} team keeps the {thing} in the {place}, next to the {item}.",
    "{person} {enjoys} {hobby} and recently bought a {colour} {item}.",
    "{person} is travelling to {city} {deadline} for the {event}.",
    "The {event} moved to the {place} because {reason}.",
    "{person} {enjoys} {food}, so remember that for the {event}.",
    "I tried {hobby} in {city} {time} and found it {quality}.",
    "My {relative} left a {colour} {item} in the {place} after the {event}.",
    "We had {food} with my {relative} {time}, and then talked about {hobby}.",
    "The {service} {symptom} {time} after {person} {did} the {part}.",
    "If the {service} {symptom}, check the {part} first, then ask {department}.",
    "The {part} of the {service} is {quality}; it should be {done} {deadline}.",
    "{company} pays {number} euros a month for the {service} and its {part}.",
    "Order {number} {item} samples from {company} for the {place} in {city}.",
]
_WORDS = {
    "first": """Aiko, Bruno, Chloe, Dmitri, Elif, Farid, Gwen, Hugo, Ines, Jamal, Kirsten, Leon,
        Maya, Nikos, Olga, Pedro, Quinn, Rosa, Sven, Tara, Umar, Vera, Wanda, Ximena, Yusuf,
        Zoe""",
    "last": """Abbott, Banerjee, Costa, Dubois, Eriksen, Fujita, Garcia, Horvat, Ivanov, Jensen,
        Kowalski, Larsen, Mbeki, Novak, Ortega, Petrov, Rossi, Silva, Tanaka, Usman, Vogel,
        Walsh""",
    "brand": """Alder, Beacon, Cinder, Dune, Ember, Fjord, Granite, Harbor, Indigo, Juniper, Kiln,
        Lantern, Meadow, Nimbus, Orchard, Pebble, Quarry, Ridge, Summit, Tundra, Umber, Willow""",
    "trade": "Foods, Textiles, Dental, Books, Energy, Studios, Farms, Motors, Hotels, Insurance",
    "did": """reviewed, rewrote, cancelled, translated, signed off, measured, presented, archived,
        simplified, priced, replaced, questioned, shared, rebuilt, inspected, lost""",
    "done": """reviewed, redesigned, postponed, translated, printed, audited, shortened, renewed,
        withdrawn, published, repaired, tested, extended, outsourced""",
    "thing": """marketing plan, floor plan, sales forecast, press release, hiring brief, lease,
        training course, survey, catalogue, warranty, newsletter, patent filing, menu, price list,
        safety manual, grant application, packaging, logo, podcast episode, tax return, roadmap,
        seating chart, user study, loyalty scheme, product video, expense report, prototype""",
    "time": """yesterday, last week, this morning, in spring, two years ago, over the summer,
        on Tuesday, last winter, after lunch, in January, at midnight, during the holidays""",
    "deadline": """by Friday, next month, before the autumn, within ten days, tomorrow, in June,
        this quarter, as soon as possible, by the end of the year""",
    "quality": """confusing, excellent, too expensive, outdated, fragile, surprisingly simple, slow,
        colourful, risky, exhausting, reliable, unfinished, relaxing, noisy, detailed""",
    "city": """Lisbon, Osaka, Nairobi, Toronto, Lima, Oslo, Hanoi, Perth, Krakow, Austin, Cairo,
        Glasgow, Seoul, Naples, Denver, Accra, Tallinn, Quito, Lyon, Dubai, Cork, Manila""",
    "reason": """the supplier went bankrupt, it snowed all day, the budget was cut, nobody replied,
        the trains were on strike, a pipe burst, the law changed, demand doubled, the lift broke,
        the photographer was ill, the figures didn't add up, a competitor got there first""",
    "department": """legal, design, finance, support, research, facilities, sales, recruiting,
        marketing, procurement, analytics, editorial""",
    "place": """basement, library, canteen, rooftop garden, workshop, lobby, garage, studio,
        showroom, greenhouse, attic, boardroom, gym, mail room""",
    "item": """bicycle, lamp, notebook, telescope, kettle, backpack, guitar, camera, umbrella, rug,
        projector, tent, jacket, chair, microphone, sewing machine, helmet, clock, kayak""",
    "colour": "red, yellow, second-hand, wooden, tiny, silver, green, handmade, folding, vintage",
    "enjoys": "loves, dislikes, is curious about, has given up, often recommends, is tired of",
    "hobby": """pottery, chess, rock climbing, birdwatching, jazz piano, sailing, knitting, yoga,
        astronomy, baking bread, marathon running, watercolours, beekeeping, salsa, fencing,
        science fiction, gardening, surfing, opera, board games, genealogy, skiing""",
    "food": """ramen, goat cheese, spicy curry, oysters, vegan burgers, dark chocolate, paella,
        green tea, dumplings, mushroom risotto, pancakes, falafel, grilled fish, espresso""",
    "event": """trade fair, summer party, board meeting, wedding, hackathon, charity run, book club,
        product launch, film festival, job interview, fire drill, graduation, workshop day""",
    "relative": "sister, uncle, neighbour, grandmother, flatmate, son, cousin, dentist, coach",
    "service": """video encoder, chat widget, recommendation feed, map renderer, game lobby, wiki,
        photo gallery, spell checker, thermostat hub, music player, calendar sync, ad server""",
    "part": """scheduler, thumbnail cache, message queue, font loader, DNS record, connection pool,
        config parser, firmware, session store, compression step, plugin loader, health check""",
    "symptom": """froze, leaked memory, showed a blank page, ran out of disk, dropped frames,
        returned nonsense, restarted twice, slowed to a crawl, ignored its settings""",
}
WORDS = {slot: re.split(r",\s+", words) for slot, words in _WORDS.items()}


def filler(count: int) -> list[str]:
    """Return distinct one-sentence memories. A shorter list is the start of a longer one."""
    return list(islice(_distinct_sentences(random.Random(SEED)), count))


def tickets(count: int) -> dict[str, str]:
    """Return memories by their ticket id. Neighbouring ids differ in one digit."""
    rng = random.Random(SEED)
    template = "the {service} {symptom} {time} because of its {part}."
    ids = (f"OPS-{number}" for number in range(1000, 1000 + count))
    return {ticket: f"{ticket}: {_fill(template, rng)}" for ticket in ids}


def questions(count: int) -> list[str]:
    """Return distinct questions on the filler's subjects."""
    rng = random.Random(SEED + 1)
    templates = [
        "What did {person} do with the {thing}?",
        "Why was the {thing} in {city} {done}?",
        "What should I check when the {service} {symptom}?",
        "Who at {company} cares about {hobby}?",
        "Where does the {department} team keep the {thing}?",
    ]
    return list(islice(_distinct_sentences(rng, templates), count))


async def vectors(texts: list[str], embedder: Embedder) -> NDArray[np.float32]:
    """Embed texts, one row each, reusing the blocks that an earlier run cached."""
    CACHE.mkdir(parents=True, exist_ok=True)
    blocks = []
    for start in range(0, len(texts), BLOCK):
        block = texts[start : start + BLOCK]
        digest = hashlib.sha256("\n".join([embedder.model, *block]).encode()).hexdigest()
        path = CACHE / f"vectors-{digest[:24]}.npy"
        if not path.exists():
            unfinished = path.with_suffix(".part.npy")
            np.save(unfinished, np.asarray(await embedder.embed_documents(block), np.float32))
            unfinished.replace(path)
        blocks.append(np.load(path))
    return np.concatenate(blocks)


class Vectors:
    """Engram's embedder, for code that is not asynchronous."""

    def __init__(self, runner: asyncio.Runner) -> None:
        self._run = runner.run
        self.embedder = runner.run(open_embedder(EmbeddingSettings()))

    def of_query(self, text: str) -> Vector:
        return self._run(self.embedder.embed_query(text))

    def of_documents(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return self._run(vectors(list(texts), self.embedder))


def _distinct_sentences(rng: random.Random, templates: list[str] = SENTENCES) -> Iterator[str]:
    seen: set[str] = set()
    while True:
        sentence = _fill(rng.choice(templates), rng)
        if sentence not in seen:
            seen.add(sentence)
            yield sentence


def _fill(template: str, rng: random.Random) -> str:
    def word(slot: str) -> str:
        match slot:
            case "person":
                return f"{word('first')} {word('last')}"
            case "company":
                return f"{word('brand')} {word('trade')}"
            case "number":
                return str(rng.randrange(10, 900))
        return rng.choice(WORDS[slot])

    return re.sub(r"\{(\w+)\}", lambda slot: word(slot[1]), template)
