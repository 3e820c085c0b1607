"""A whole writer, to show how little one needs."""

from cdec.results import Generation
from cdec.text.document import Document
from cdec.writers.writer import certain_token


class TemplateWriter:
    """Offers each template, filled with the record's values."""

    def __init__(self, *templates):
        self._templates = templates

    def write(self, requests):
        return [self._candidates(request.record) for request in requests]

    def _candidates(self, record):
        for template in self._templates:
            text = template.format_map(dict(record.fields))
            document = Document.from_text(text)
            words = (document.quote(i, i + 1) for i in range(len(document.words)))
            tokens = tuple(map(certain_token, words))
            yield Generation(id=record.id, text=text, tokens=tokens, score=0.0)
