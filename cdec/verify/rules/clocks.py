"""Matching times of day, on the 12-hour or the 24-hour clock."""

import re

from cdec.verify.rules.annotated import AnnotatedText, Label, Mention, contradicts
from cdec.verify.verifier import Code

_CLOCK = re.compile(
    r"(?<![\d:.])(\d\d?)(?:(?:[:.](\d\d))? ?([ap])\.?m\b|:(\d\d)(?::00)?(?![\d:]))", re.IGNORECASE
)


def match_clocks(text: AnnotatedText) -> None:
    """Label each time as a whole, so that "5:30 pm" matches 17:30."""
    if not _CLOCK.search(text.document.text):
        return
    known = [
        (number, _minutes(time), bool(time[3]))
        for number, fact in enumerate(text.facts.all)
        for time in _CLOCK.finditer(fact.text)
    ]
    for start, owner in enumerate(text.word_of if known else ()):
        if not text.is_open(start) or (start and text.word_of[start - 1] == owner):
            continue
        time = _CLOCK.match(" ".join(text.words[owner : owner + 2]))
        if not time or not (time[3] or any(halved for _, _, halved in known)):
            continue  # two 24-hour times, or two durations, match as they are written
        last = owner + (time.end() > len(text.words[owner]))
        if time.end() < len(text.words[owner].rstrip(".")):
            continue  # a range such as 9am-5pm
        end = start + text.word_of.count(owner) + (last > owner)
        # A bare 5:30 may be in either half of the day.
        said = _minutes(time)
        either = {said, said + 720} if not time[3] else {said}
        if same := frozenset(number for number, minutes, _ in known if minutes in either):
            source = text.facts.all[min(same)].source()
            text.mark(start, end, Label(1.0, Code.VALUE, "same time", source))
            text.mentions.append(Mention(start, end, same, True))
        elif time[3]:
            nearest = min(known, key=lambda k: abs(k[1] - said) % 720)[0]
            text.mark(start, end, contradicts(text.facts.all[nearest]))


def _minutes(time: re.Match[str]) -> int:
    hour = int(time[1])
    if time[3]:
        hour = hour % 12 + 12 * (time[3].lower() == "p")
    return 60 * hour + int(time[2] or time[4] or 0)
