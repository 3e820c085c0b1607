"""Who won, who lost, and by what score."""

import re
from typing import NamedTuple

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause
from cdec.verify.calculating.settling import decide, leave_open, shown
from cdec.verify.calculating.tables import Column, Table
from cdec.verify.grammar import ARTICLES

_SCORE = re.compile(r"(\d{1,3})[-–:](\d{1,3})")
_OUTCOMES = cues.WINS | cues.LOSSES | cues.DRAWS


class _Contest(NamedTuple):
    table: Table  # a row for each side
    score: Column

    @property
    def working(self) -> str:
        ranked = sorted(self.score.figures.items(), key=lambda side: -side[1].value)[:2]
        return ", ".join(f"{self.table.row_name(row)} {shown(f.value)}" for row, f in ranked)

    def lead(self, row: int, other: int | None) -> float:
        """Return by how much a side is ahead of another, or else of the best of the rest."""
        values = {side: figure.value for side, figure in self.score.figures.items()}
        rivals = [value for side, value in values.items() if side != row and other in (None, side)]
        return values[row] - max(rivals)


def check_contests(clause: Clause) -> None:
    text = clause.text
    verbs = [i for i in clause.terms if text.terms[i].stem in _OUTCOMES and not text.is_name(i)]
    verbs = [i for i in verbs if not text.kind(i).is_value and not _is_counted(clause, i)]
    verbs = [i for i in verbs if text.words[text.word_of[i]].isalpha()]  # not "tie-break"
    if not verbs:
        return
    if not (contest := _contest(clause)):
        # A record may say who won in words. One with scores that were not understood does not.
        has_scores = not cues.SCORES.isdisjoint(text.index.labels)
        has_scores &= not clause.record_has(_OUTCOMES | cues.VERDICTS)
        leave_open(text, set(verbs).intersection(clause.cues(_OUTCOMES)) if has_scores else ())
        return
    entries = [figure.entry for figure in contest.score.figures.values()]
    for i in verbs:
        is_unclear = clause.is_denied(i) or clause.stems & cues.PART_SCORES
        holds = None if is_unclear else _holds(clause, i, contest)
        if holds is None:
            leave_open(text, [i])
        else:
            decide(text, [i], holds, contest.working, entries)
    for i in clause.terms:
        score = _SCORE.fullmatch(text.words[text.word_of[i]])
        if score and len(entries) == 2 and not clause.stems & cues.PART_SCORES:
            final = sorted(figure.value for figure in contest.score.figures.values())
            decide(text, [i], sorted(map(int, score.groups())) == final, contest.working, entries)


def _is_counted(clause: Clause, i: int) -> bool:
    """Is it "11 wins" or "won three", and no one contest?"""
    text = clause.text
    numbers = [j for j in (i - 1, i + 1) if j in clause.terms and text.terms[j].amount is not None]
    return any(not _SCORE.fullmatch(text.words[text.word_of[j]]) for j in numbers) or (
        text.keys[i] in ("wins", "losses", "draws")
        and clause.naming(text.keys[i]) > 0
        and text.terms[i].stem in text.index.labels
    )


def _contest(clause: Clause) -> _Contest | None:
    """Find the sides that the sentence names, and their final score."""
    found = []
    for table in (t for t in clause.tables if t.has_peers and not t.timeline):
        scores = [
            c for c in table.measures if c.stems & cues.SCORES and len(c.figures) == len(table.rows)
        ]
        finals = [column for column in scores if not column.stems & cues.PART_SCORES]
        values = {tuple(figure.value for figure in column.figures.values()) for column in finals}
        # A tie that penalties broke is no draw.
        is_settled_later = any(
            "penalti" in column.stems or "extratim" in column.stems for column in scores
        )
        is_named = len(table.rows) == 2 or clause.sentence.mentions(table)
        if len(values) == 1 and is_named and not is_settled_later:
            found.append(_Contest(table, finals[0]))
    return found[0] if len(found) == 1 else None


def _holds(clause: Clause, i: int, contest: _Contest) -> bool | None:
    text, table = clause.text, contest.table
    if text.terms[i].stem in cues.DRAWS:
        return contest.lead(0, 1) == 0 if len(table.rows) == 2 else None
    mentions = [m for m in clause.sentence.mentions(table) if m.columns.isdisjoint(table.measures)]
    sides = [(m.terms.start, min(m.rows)) for m in mentions if len(m.rows) == 1]
    before = [row for at, row in sides if at < i]
    own = [row for at, row in sides if clause.terms.start <= at < i]
    after = [row for at, row in sides if i < at < clause.terms.stop]
    following = text.keys[i + 1 : i + 4]
    is_noun = not ARTICLES.isdisjoint(text.keys[max(i - 4, 0) : i]) and text.keys[i] == "defeat"
    wins = text.terms[i].stem in cues.WINS and not is_noun
    is_passive = text.key(i - 1) in ("was", "were", "been") or (text.key(i + 1) == "by" and after)
    if is_passive and text.terms[i].stem != "win":
        wins = not wins  # "was beaten by"
    if after and (
        text.key(i + 1) == "for"
        or "favor" in following
        or "favour" in following
        or (is_passive and text.terms[i].stem == "win")
    ):
        subject, rivals = after[0], after[1:]  # "a win for Wren", "won by Wren"
    elif len(set(own or before)) == 1:
        subject, rivals = (own or before)[0], after
    else:
        return None
    lead = contest.lead(subject, next((row for row in rivals if row != subject), None))
    return lead > 0 if wins else lead < 0
