"""Which of a bag's topics to find people in."""

from collections.abc import Sequence

from social_force_nav.config.spelling import suggestion
from social_force_nav.formats.bags import Bag
from social_force_nav.formats.messages import SCAN
from social_force_nav.formats.people_messages import PEOPLE_TYPES


def chosen_topics(bag: Bag, scans: Sequence[str], people: str | None) -> list[str]:
    """The lasers that are named, or else the usual one; and then the people's topic, if any."""
    topics = [_topic(bag, name, SCAN) for name in scans] or _usual_scan(bag, people is None)
    return topics if people is None else [*topics, _topic(bag, people, *PEOPLE_TYPES)]


def _topic(bag: Bag, name: str, *types: str) -> str:
    """The bag's own spelling of a topic, which may have a leading slash or not."""
    fitting = bag.topics(*types)
    for topic in fitting:
        if topic.strip("/") == name.strip("/"):
            return topic
    way_out = suggestion(name, fitting) if fitting else "the bag has no such topic at all"
    raise ValueError(f"there is no {' or '.join(types)} on {name}; {way_out}")


def _usual_scan(bag: Bag, needed: bool) -> list[str]:
    topics = bag.topics(SCAN)
    plain = topics if len(topics) == 1 else [name for name in topics if name.strip("/") == "scan"]
    if plain or not needed:
        return plain
    if topics:
        raise ValueError(f"there are several lasers; name some with --scan: {', '.join(topics)}")
    others = ", ".join(bag.topics(*PEOPLE_TYPES))
    raise ValueError("there is no laser scan" + (others and f"; try --people with one of {others}"))
