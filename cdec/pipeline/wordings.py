from cdec.writers.wording.file import Wording
from cdec.writers.wording.planning import FieldWriter
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.writer import TemplateWriter
def wording_writer(options, models, sample, journal):
    wording = models.wording or Wording()
    if wording.text: return TemplateWriter(wording, options)
    if wording.fields: return FieldWriter(wording, options)
    return ProposingWriter(wording, options, sample)
