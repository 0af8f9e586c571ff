"""The messages between agents. Any change to one, even a docstring, changes its digests."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic.v1 import Field, conint, constr
from uagents_core.models import Model
from uagents_core.protocol import ProtocolSpecification

from synergy.network import ADDRESS

YEAR = 365 * 86400

if TYPE_CHECKING:
    Name = str
    Line = str
    Prose = str
    Address = str
    Count = int
else:
    Name, Line, Prose = (constr(max_length=most) for most in (100, 2000, 50_000))
    Address = constr(regex=rf"^{ADDRESS}\Z")
    Count = conint(strict=True, ge=0, le=10**9)


class Statement(Model):
    id: Name
    by: Name
    text: str


class Speech(Model):
    to: str
    act: Name
    content: str
    sender: str
    thread: str


class Quote(Model):
    source: Line
    text: Prose


class Task(Model):
    id: Name
    run: Name
    member: Name
    phase: str
    kind: Literal["task", "share", "dispute", "message"]
    task: str
    question: str | None
    problem: list[str]
    planning: bool
    facts: list[str]
    private: list[str]
    settled: list[str]
    withdrawn: list[str]
    heard: list[Statement]
    disputed: list[Statement]
    options: list[str]
    messages: list[Speech]


class Reply(Model):
    task: Name
    response: str
    belief: str
    choice: str | None
    future_work: list[str]
    messages: list[Speech] = Field(default_factory=list)
    withdraws: list[Name] = Field(default_factory=list)
    quotes: list[Quote] = Field(default_factory=list, max_items=20)


class Failure(Model):
    reason: Line


class CallForBids(Model):
    auction: Name
    task: Prose


class Bid(Model):
    auction: Name
    price: Count
    seconds: float = Field(gt=0, le=YEAR)
    note: Line


class Decline(Model):
    reason: Line


class Verdict(Model):
    auction: Name
    task: Prose
    won: bool


class Received(Model):
    pass


class Letter(Model):
    text: Prose


class Seal(Model):
    digest: str


class Registration(Model):
    sequence: int = Field(ge=0, lt=2**63)
    seconds: int = Field(ge=0, le=86400)
    name: Name
    description: Line
    url: Line
    protocols: list[Name] = Field(default_factory=list, max_items=20)
    tags: list[Name] = Field(default_factory=list, max_items=20)
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)


class Bind(Model):
    domain: Line


class Post(Model):
    envelope: str = Field(max_length=200_000)


class Collect(Model):
    received: list[Name] = Field(default_factory=list, max_items=100)


class Issue(Model):
    id: Name
    to: Address
    amount: Count


class Hold(Model):
    contract: Name
    payee: Address
    amount: Count
    seconds: float = Field(gt=0, le=2 * YEAR)


class Settle(Model):
    contract: Name
    paid: bool


class AskStatement(Model):
    pass


class Appraise(Model):
    contract: Name
    upheld: Count
    overturned: Count


class Rate(Model):
    contract: Name
    stars: int = Field(ge=1, le=5)
    review: Line
    reading: float | None = Field(default=None, ge=0, le=1)
    read_by: Line = ""


@dataclass(frozen=True, eq=False)
class Protocol:
    name: str
    replies: dict[type[Model], set[type[Model]]]

    @cached_property
    def digest(self) -> str:
        return ProtocolSpecification(name=self.name, interactions=self.replies).digest

    @cached_property
    def schemas(self) -> dict[type[Model], str]:
        kinds = set(self.replies).union(*self.replies.values())
        return {kind: Model.build_schema_digest(kind) for kind in kinds}


TURNS = Protocol("turns", {Task: {Reply, Failure}})
CONTRACT_NET = Protocol("contract-net", {CallForBids: {Bid, Decline}, Verdict: {Received}})
MAIL = Protocol("mail", {Letter: set()})
SEALS = Protocol("seals", {Seal: set()})
_REQUESTS = (Registration, Bind, Post, Collect, Issue, Hold, Settle, AskStatement, Appraise, Rate)
REGISTRY = Protocol("registry", {kind: set() for kind in _REQUESTS})

ALL = (TURNS, CONTRACT_NET, MAIL, SEALS, REGISTRY)


def protocol_of(message: Model) -> Protocol:
    return next(protocol for protocol in ALL if type(message) in protocol.schemas)
