"""Times of day, on either clock."""

import re

from cdec.verify.rules.annotated import Basis, Case, Finding, Mention, differs

_CLOCK = re.compile(
    r"(?<![\d:.])(\d\d?)(?:(?:[:.](\d\d))? ?([ap])\.?m\b|:(\d\d)(?::00)?(?![\d:]))", re.IGNORECASE
)


def match_clocks(case: Case) -> None:
    """A time is compared whole: "5:30 pm" is 17:30."""
    if not _CLOCK.search(case.text):
        return
    known = [
        (number, _minutes(time), bool(time[3]))
        for number, fact in enumerate(case.facts.all)
        for time in _CLOCK.finditer(fact.text)
    ]
    for start, owner in enumerate(case.owners if known else ()):
        if not case.is_open(start) or (start and case.owners[start - 1] == owner):
            continue
        time = _CLOCK.match(" ".join(case.words[owner : owner + 2]))
        if not time or not (time[3] or any(halved for _, _, halved in known)):
            continue  # two 24-hour times, or two durations, match as they are written
        last = owner + (time.end() > len(case.words[owner]))
        if time.end() < len(case.words[owner].rstrip(".")):
            continue  # a range such as 9am-5pm
        end = start + case.owners.count(owner) + (last > owner)
        # A bare 5:30 may be in either half of the day.
        said = _minutes(time)
        either = {said, said + 720} if not time[3] else {said}
        if same := frozenset(number for number, minutes, _ in known if minutes in either):
            source = case.facts.all[min(same)].source()
            case.mark(start, end, Finding(1.0, Basis.VALUE, "same time", source))
            case.mentions.append(Mention(start, end, same, True))
        elif time[3]:
            nearest = min(known, key=lambda k: abs(k[1] - said) % 720)[0]
            case.mark(start, end, differs(case.facts.all[nearest]))


def _minutes(time: re.Match[str]) -> int:
    hour = int(time[1])
    if time[3]:
        hour = hour % 12 + 12 * (time[3].lower() == "p")
    return 60 * hour + int(time[2] or time[4] or 0)
