"""The bodies of requests and answers, from which the OpenAPI description is made."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from cdec.records.values import JsonNumber
from cdec.results import Token
from cdec.verify.verdict import Verdict


def _number(value: object) -> object:
    """Numbers are parsed as their spelling, which a record's values must keep."""
    return float(value) if isinstance(value, JsonNumber) else value


# The record readers check these two, and name the one at fault as they do for the commands.
_Record = Annotated[Any, WithJsonSchema({"type": "object", "examples": [{"name": "Ada Lovelace"}]})]
_Text = Annotated[Any, WithJsonSchema({"type": "string", "examples": ["Ada Lovelace wrote."]})]
_Threshold = Annotated[float, Field(strict=True, ge=0, le=1), BeforeValidator(_number)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    records: list[_Record] = Field(description="Objects, shaped like lines of JSON Lines input.")
    skip_invalid: StrictBool = Field(False, description="Give no result for a malformed record.")


class GenerateRequest(_Request):
    faithful: StrictBool | None = Field(None, description="In place of the server's --faithful.")
    threshold: _Threshold | None = Field(None, description="In place of its --threshold.")


class AuditRequest(_Request):
    texts: list[_Text] | None = Field(None, description="One a record; by default, its own.")


class GenerationLine(BaseModel):
    """A line of `cdec-generate --output-format jsonl`."""

    id: str | int
    text: str
    score: float
    tokens: list[Token]
    status: str | SkipJsonSchema[None] = Field(None, description="checked or needs_review")
    reason: str | None = None
    alternatives: list["GenerationLine"] = []
    by_threshold: list["GenerationLine"] = []
    up_to: float | SkipJsonSchema[None] = Field(
        None, description="In by_threshold: the highest threshold that prints this text."
    )


class Generated(BaseModel):
    results: list[GenerationLine]


class Audited(BaseModel):
    results: list[Verdict]


class Health(BaseModel):
    status: str
    version: str
    queued: int = Field(description="The records that are accepted and not yet answered.")


class Error(BaseModel):
    detail: str = Field(description="The place, the cause and the cure.")
