"""What a scenario file may say. A run stores this, so a change here is a change of format."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from synergy.records import Part
from synergy.records.findings import Design

Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(gt=0)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Approval = Annotated[bool | Text, Field(union_mode="left_to_right")]
"""Whether a person must approve, or the key of the role of the one who must."""
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Credits = Annotated[int, Field(ge=0, le=10**9)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]

CONTRACT_NET = "contract-net"
NOBODY = "nobody"
"""The choice of no member, so no role may have this name."""


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )


class ToolEntry(Section):
    """A Python function, or an MCP server's command or URL."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    function: Text | None = None
    mcp: Texts = ()
    env: dict[str, str] = {}
    headers: dict[str, str] = {}
    only: Texts = ()
    side_effects: Annotated[bool | Texts | None, Field(union_mode="left_to_right")] = None
    """For a server, it can list the tools that have them."""
    timeout: Seconds = 60
    example: bool = False
    """It knows only the scenario's own problem."""


def _as_entries(value: object) -> object:
    entries = value if isinstance(value, list | tuple) else [value]
    return [{"function": entry} if isinstance(entry, str) else entry for entry in entries]


class Wanted(Section):
    """A search in the registry."""

    can: Annotated[str, Field(min_length=1, max_length=500)]
    tags: Annotated[Texts, Field(max_length=20)] = ()
    near: tuple[Latitude, Longitude] | None = None
    within_km: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 50
    domain: Text | None = None


def _as_wanted(value: object) -> object:
    return {"can": value} if isinstance(value, str) else value


class Role(Section):
    name: Annotated[str, Field(min_length=1, max_length=60)]
    title: Text
    focus: str = ""
    instructions: str = ""
    model: Text | None = None
    notes: Texts = ()
    documents: Texts = ()
    facts: Texts = ()
    team: Text | None = None
    """The scenario of a whole team that plays this role."""
    kind: Literal["human"] | None = None
    member: Text | None = None
    """The code or the AgentSpeak file that plays it."""
    options: dict[str, JsonValue] = {}
    timeout: Seconds = 300
    tools: Annotated[tuple[ToolEntry, ...], BeforeValidator(_as_entries)] = ()
    url: Text | None = None
    """Of the A2A agent that plays it."""
    address: Text | None = None
    """The key that this agent must sign with."""
    find: Annotated[Wanted | None, BeforeValidator(_as_wanted)] = None
    headers: dict[str, str] = {}
    price: Credits = 0
    """Its bid, unless its code makes one."""

    @property
    def is_remote(self) -> bool:
        return bool(self.url or self.find)

    @property
    def is_played_by_a_model(self) -> bool:
        return not (self.member or self.kind or self.team or self.is_remote)


class Output(Section):
    """Loading makes this from a phase's model, schema or file name."""

    shape: dict[str, JsonValue] | None = None
    """As a JSON schema."""
    model: Text | None = None
    file: Text | None = None


class Phase(Section):
    name: Text
    goal: Text
    deliverable: Text = "findings"
    questions: Texts = ()
    members: Texts = ()
    problem_questions: bool = False
    hear_everyone: bool = False
    everyone_answers: bool = False
    parallel: bool = False
    with_hypotheses: bool = False
    planning: bool = False
    decides: bool = False
    headline: bool = False
    approval: Approval = False
    follow_ups: Annotated[int, Field(ge=0)] = 0
    only_follow_ups: bool = False
    if_open: bool = False
    """Its questions are stock ones, asked only where a brief with its own leaves them open."""
    expects: str = ""
    output: Output | None = None
    needs: Texts | None = None
    when: Text | None = None
    reviewer: Text | None = None
    revisions: Annotated[int, Field(ge=0, le=20)] = 2

    @property
    def has_agenda(self) -> bool:
        asks = self.questions or self.problem_questions or self.follow_ups
        return bool(asks or self.hear_everyone or self.everyone_answers)

    @property
    def shape(self) -> dict[str, JsonValue] | None:
        return self.output.shape if self.output else None


class Decision(Section):
    question: Text = "Should we go ahead?"
    options: Annotated[
        dict[Text, str],
        Field(min_length=2),
        BeforeValidator(lambda v: dict.fromkeys(map(str, v), "") if isinstance(v, list) else v),
    ] = {"go ahead": "the answer is yes", "stop": "the answer is no"}
    """Each choice, and when it applies. A plain list of choices is taken too."""
    derived_by: Text | None = None
    """A question in logic whose answer is the choice that the rules recommend."""
    verdicts: dict[Text, Text] = {}
    """The option for each verdict of the rules. The boss then cannot choose another."""
    approval: Approval = False


class ScenarioLimits(Section):
    turns: Count = 30
    tokens: Count | None = None
    seconds: Seconds | None = None
    cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = Field(
        default=None, exclude_if=lambda cost: cost is None
    )
    briefing_tokens: Annotated[int, Field(ge=200)] | None = None
    translations: Count | None = None


class Auction(Section):
    seconds: Annotated[Seconds, Field(le=240)] = 10
    """For bids to come in."""
    price_weight: Weight = 1
    time_weight: Weight = 1
    reputation_weight: Weight = 1
    max_price: Credits | None = None
    review: bool = False
    """The user accepts or rejects the work before it is paid."""
    grant: Credits = 0
    """Issued to the user for each run, if the ledger is the workspace's own."""


def _as_design(value: object) -> object:
    return None if value is False or str(value).lower() in ("false", "no", "none") else value


class Scenario(Section):
    version: Annotated[Literal[1], BeforeValidator(lambda v: 1 if v == "1" else v)] = 1
    name: Text
    boss: Text
    roles: Annotated[dict[Text, Role], Field(min_length=2)]
    phases: Annotated[tuple[Phase, ...], Field(min_length=1)]
    decision: Decision = Decision()
    decides: bool = True
    """Loading makes this false for `decision: null`."""
    inputs: dict[Text, str | None] = {}
    """Each with its default. None means that it must be given."""
    input_places: dict[str, str] = Field(default={}, exclude=True)
    """Where the file first names each, for an error. Loading fills this in."""
    problem: Text | None = None
    documents: Texts = ()
    facts: Texts = ()
    rules: Texts = ()
    memory: Text | None = None
    hypotheses: Texts = ()
    vital: Texts = ()
    """Hypotheses that the business rests on. They come before the others."""
    experiment: Annotated[Design | None, BeforeValidator(_as_design)] = Design()
    """What is known of the design. None means that the tables hold no experiment."""
    critic: bool = Field(default=False, exclude_if=lambda critic: not critic)
    """A member attacks the draft memo with the tools, unless the answer is settled."""
    without: tuple[Part, ...] = ()
    limits: ScenarioLimits = ScenarioLimits()
    routing: Text = "model"
    auction: Auction = Auction()
    launch: Texts = ()
    """Commands that start agents for each sitting."""
    signed: bool = False
    grader: Text | None = None
    web_search: Text | None = None
    prompts: dict[str, str] = {}
    """Templates by name. Loading reads them from the folder or the code that the file names."""
    folder: str = ""
    """Where the names of code start from. Loading fills this in."""
    teams: "dict[str, Scenario]" = Field(default_factory=dict)
    """For each role that is a team, its scenario. Loading fills this in."""

    @property
    def leader(self) -> Role:
        return self.roles[self.boss]

    @property
    def members(self) -> list[Role]:
        return [role for key, role in self.roles.items() if key != self.boss]

    @property
    def uses_network(self) -> bool:
        own = self.signed or self.launch or self.routing == CONTRACT_NET
        has_remote = any(role.is_remote for role in self.roles.values())
        return bool(own or has_remote or any(team.uses_network for team in self.teams.values()))

    @property
    def hands_on_work(self) -> bool:
        """Its phases make things for each other, and do not just discuss."""
        return not self.decides or any(p.needs is not None or p.when for p in self.phases)

    @property
    def needs_a_problem(self) -> bool:
        makes = not self.decides or any(map(self.makes, self.phases))
        return not (self.problem or self.inputs or makes)

    def makes(self, phase: Phase) -> bool:
        """Whether the phase ends in a member's whole output, and not in the boss's summary."""
        is_asked = phase.expects or phase.output or phase.reviewer
        return bool(is_asked or (self.hands_on_work and not phase.has_agenda))

    def needs_of(self, phase: Phase) -> tuple[str, ...]:
        """If no phase says what it needs, each needs all before it."""
        if any(other.needs is not None for other in self.phases):
            return phase.needs or ()
        return tuple(other.name for other in self.phases[: self.phases.index(phase)])

    def members_of(self, phase: Phase) -> list[Role]:
        return [self.roles[key] for key in phase.members] or self.members

    def key(self, name: str) -> str | None:
        """Of the role with this key or name, in any case."""
        keys = {role.name.lower(): key for key, role in self.roles.items()}
        return (keys | {key.lower(): key for key in self.roles}).get(name.lower())

    def role(self, name: str) -> Role:
        return next(role for role in self.roles.values() if role.name == name)

    def phase(self, name: str) -> Phase:
        return next(phase for phase in self.phases if phase.name == name)
