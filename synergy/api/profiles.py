"""The one place where a model's profile decides who does the work.

Each layer names a seam as a protocol, and gets its part with `gateway.part(Protocol)`.
"""

from typing import TypeVar, cast

from synergy import remote
from synergy.analysis.questions import TableReader
from synergy.analysis.sql_reader import SqlTableReader
from synergy.api.settled import UnlessSettled
from synergy.chat.follow_ups import FollowUps, ModelFollowUps
from synergy.chat.model_reader import ModelSentenceReader
from synergy.chat.reading import SentenceReader
from synergy.citations.model_judge import ClaimJudge, EncoderOnly, ModelJudge
from synergy.comparison.systems.agent import ToolChooser
from synergy.comparison.tasks import InstructionFinder, ModelInstructionFinder
from synergy.decisions.supposing.reading import ModelSuppositionReader, SuppositionReader
from synergy.decisions.targets import TargetReader
from synergy.journal.account import Account
from synergy.knowledge.entities.reader import (
    ModelPathFinder,
    ModelRelationReader,
    PathFinder,
    RelationReader,
)
from synergy.logic.model_translator import ModelTranslator
from synergy.logic.translate import Translator
from synergy.members.prose import FigureProofreader, Proofreader
from synergy.members.role import RoleMember
from synergy.models.gateway import Gateway, Parts
from synergy.models.profiles import chosen
from synergy.retrieval.grading import PassageTrimmer, WholePassages
from synergy.rulebook.cases import CaseReader, ModelCaseReader
from synergy.scenario.facts import FactSplitter
from synergy.settings import ProfileName, Settings
from synergy.small.boss import SmallBoss
from synergy.small.briefer import SmallBriefer
from synergy.small.chat.follow_ups import RecordFollowUps
from synergy.small.chat.reader import WordSentenceReader, set_phrase
from synergy.small.instructions import WordInstructionFinder
from synergy.small.member import SmallMember
from synergy.small.passages import WordFactSplitter
from synergy.small.policies.reader import TermMatcher
from synergy.small.prose import SmallProofreader
from synergy.small.reader import SmallReader
from synergy.small.relations import WordPathFinder
from synergy.small.suppositions import EncoderSuppositionReader
from synergy.small.tables.reader import TypedTableReader
from synergy.small.targets import WordTargetReader
from synergy.small.tool_use import use_tool
from synergy.small.translation.fidelity import is_general
from synergy.small.translation.translator import GrammarTranslator, is_known_reading
from synergy.small.trimming import SentenceTrimmer
from synergy.small.writer import SmallWriter
from synergy.team.boss.decision import ModelBoss
from synergy.team.boss.reader import ModelReader
from synergy.team.boss.writer import ModelWriter
from synergy.team.briefer import Briefer
from synergy.team.context import Wiring
from synergy.team.seams import Boss, BrieferKind, BriefReader, RolePlayer, Writer

STRONG: Parts = {
    RolePlayer: RoleMember,
    BriefReader: UnlessSettled(ModelReader()),
    Writer: ModelWriter(),
    PassageTrimmer: WholePassages(),
    InstructionFinder: ModelInstructionFinder(),
    SentenceReader: ModelSentenceReader(shortcut=set_phrase),
    Translator: ModelTranslator(is_known_reading, is_general),
    TableReader: SqlTableReader(shortcut=TypedTableReader()),
    BrieferKind: Briefer,
    Boss: ModelBoss(),
    Proofreader: FigureProofreader(),
    ClaimJudge: ModelJudge(),
    FollowUps: ModelFollowUps(),
    CaseReader: ModelCaseReader(),
    SuppositionReader: ModelSuppositionReader(shortcut=EncoderSuppositionReader()),
    PathFinder: ModelPathFinder(),
    RelationReader: ModelRelationReader(),
    ToolChooser: None,
    # A strong model has no parts of its own for these, and borrows the word rules.
    TargetReader: WordTargetReader(),
    FactSplitter: WordFactSplitter(shows_sections=True),
}
SMALL: Parts = {
    RolePlayer: SmallMember,
    BriefReader: UnlessSettled(SmallReader()),
    Writer: SmallWriter(),
    PassageTrimmer: SentenceTrimmer(),
    InstructionFinder: WordInstructionFinder(),
    ToolChooser: use_tool,
    SentenceReader: WordSentenceReader(),
    Translator: GrammarTranslator(),
    TableReader: TypedTableReader(),
    BrieferKind: SmallBriefer,
    Boss: SmallBoss(),
    Proofreader: SmallProofreader(),
    ClaimJudge: EncoderOnly(),
    FollowUps: RecordFollowUps(),
    CaseReader: TermMatcher(),
    SuppositionReader: EncoderSuppositionReader(),
    PathFinder: WordPathFinder(),
    RelationReader: None,
    TargetReader: WordTargetReader(),
    FactSplitter: WordFactSplitter(),
}
PARTS: dict[ProfileName, Parts] = {"strong": STRONG, "small": SMALL}

P = TypeVar("P")


def open_gateway(model: str | None, settings: Settings, account: Account | None = None) -> Gateway:
    """With no model, that of the settings. With no account, no journal records the calls."""
    name = model or settings.model or "local"
    return Gateway(name, settings, account or Account(""), PARTS)


def part_for(seam: type[P], settings: Settings) -> P:
    """For work before a run that calls no model."""
    return cast(P, PARTS[chosen(settings.model or "local", settings)][seam])


WIRING = Wiring(open_gateway, remote.connect)
