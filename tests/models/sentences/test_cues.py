from dataclasses import replace

import pytest
import torch

from cdec.errors import CdecError
from cdec.models.batching import pad
from cdec.models.sentences.cues import CueTable, fold_of
from cdec.models.sentences.fitting import fit_cues
from cdec.models.sentences.hiding import hide_values
from cdec.models.sentences.network import SentenceGenerator
from cdec.records import ReadOptions
from cdec.store.initialising import transfer
from cdec.store.trained import Trained
from cdec.text.codec import COLUMNS, FIELD, WORD
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.vocabulary import EOS, PAD, RESERVED, UNK, Vocabulary
from cdec.training_flags import PhraseFlags
from tests.models.sentences.conftest import CODEC, PAIRS, batch, encode


def support(cues, table):
    values = cues.support(batch(table)[0])[0, RESERVED:].tolist()
    return dict(zip(CODEC.words.symbols, values, strict=False))


def test_a_value_and_a_fields_name_each_support_their_own_word(model):
    found = support(model.cues, {"name": "x", "licence": "k", "land": "norland"})
    assert min(found["norse"], found["pilot"]) > 0.9
    assert max(found["sudish"], found["ostic"], found["painter"]) < 0.55


def test_a_guess_is_less_supported_than_the_sentences_structure(model):
    found = support(model.cues, {"name": "x", "studio": "k"})
    assert found["norse"] < 0.55
    assert min(found["is"], found["a"], found["."]) > 0.95
    claims = dict(zip(CODEC.words.symbols, model.cues.claim()[RESERVED:].tolist(), strict=False))
    assert claims["pilot"] > 0.7 > 0.1 > claims["is"]


def test_a_record_cannot_vouch_for_its_own_text():
    odd = encode({"name": "x", "land": "pilot"}, "x is a norse norse")
    cues = CueTable(len(CODEC.words), CODEC.writable, len(CODEC.fields))
    fit_cues(cues, [*PAIRS, *[odd] * 30])  # one record, with thirty texts
    source, word = pad([odd[0]]), CODEC.words.ids["norse"]
    assert cues.probability(source, None)[0, word] > 0.7
    assert cues.probability(source, fold_of(source))[0, word] < 0.4


def test_a_fold_does_not_depend_on_padding():
    short, long = encode({"name": "x"})[0], encode({"name": "x y z", "land": "norland"})[0]
    assert fold_of(pad([short, long]))[0] == fold_of(pad([short]))[0]


def test_a_table_loads_whatever_its_size(model):
    loaded = CueTable(len(CODEC.words), CODEC.writable, len(CODEC.fields))
    loaded.load_state_dict(model.cues.state_dict())
    table = {"name": "x", "land": "ostland"}
    assert support(loaded, table) == support(model.cues, table)


def test_a_fitted_table_refuses_the_cues_of_other_pairs(model):
    other = CueTable(len(CODEC.words), CODEC.writable, len(CODEC.fields))
    fit_cues(other, [pair for pair in PAIRS if CODEC.words.ids["norse"] not in pair[1]])
    with pytest.raises(CdecError, match="other pairs"):
        other.load_state_dict(model.cues.state_dict())


def test_padding_holds_no_values(model):
    source = pad([encode({"name": "x"})[0], encode({"name": "a b c d e f g h"})[0]])
    assert model.cues.stating_words(source, None).shape[1] == 2  # the name, and the end marker


def test_fine_tuning_matches_template_slots_by_field_name(model):
    renamed = replace(CODEC, fields=Vocabulary(reversed(CODEC.fields.symbols)))
    new = SentenceGenerator(model.config)
    transfer(Trained(model, CODEC, ReadOptions()), Trained(new, renamed, ReadOptions()))
    before, after = 2 * CODEC.fields.ids["name"] + 1, 2 * renamed.fields.ids["name"] + 1
    assert before != after
    assert new.symbols.slots[after].equal(model.symbols.slots[before])


def test_a_corpus_of_one_pair_has_no_cues():
    cues = CueTable(len(CODEC.words), CODEC.writable, len(CODEC.fields))
    fit_cues(cues, PAIRS[:1])
    assert not cues.rates.any()
    assert cues.support(batch({"name": "x"})[0]).gt(0).all()


def shown(source):
    return [CODEC.fields[id_] for id_ in source[0, :, FIELD].tolist() if id_ >= RESERVED]


@pytest.mark.parametrize(
    ("text", "keep_unstated", "fields"),
    [
        ("x ( born y ) is a pilot .", False, ["club", "licence", "name", "year"]),
        ("x is a pilot .", False, ["club", "licence", "name"]),  # no text states the club
        ("x is a pilot .", True, ["club", "licence", "name", "year"]),
    ],
)
def test_only_a_usually_stated_value_is_hidden_when_omitted(model, text, keep_unstated, fields):
    source, target = batch({"name": "x", "club": "aero", "licence": "k", "year": "y"}, text)
    rule = PhraseFlags(field_dropout=0, keep_unstated=keep_unstated)
    kept, same = hide_values(model.cues, source, target, fold_of(source), rule)
    assert shown(kept) == fields
    assert same.equal(target)


def test_a_hidden_value_takes_its_copies_and_its_pieces_with_it(model):
    units, target = batch({"name": "x", "year": "y"}, "x ( born y )")
    source = torch.full((1, 5, COLUMNS + 2), PAD)
    source[:, :3, :COLUMNS] = units
    source[0, :, PIECE] = torch.tensor([10, 11, 12, 13, 14])  # "name", x, "year", y, the end
    source[0, :, OWNER] = torch.tensor([0, RESERVED, 0, RESERVED + 1, RESERVED + 2])
    rule = PhraseFlags(field_dropout=1)
    source, target = hide_values(model.cues, source, target, fold_of(source), rule)
    assert source[0, :, WORD].tolist() == [EOS, PAD, PAD, PAD, PAD]
    assert source[0, :3, PIECE:].tolist() == [[10, 0], [12, 0], [14, RESERVED]]
    assert (target[0] == UNK).tolist() == [True, False, False, True, False, False]
