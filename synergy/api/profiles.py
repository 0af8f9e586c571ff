"""The one place where a model's profile decides who does the work.

Each layer names a seam as a protocol, and gets its part with `gateway.part(Protocol)`.
"""

from synergy.chat.model_reader import ModelSentenceReader
from synergy.chat.reading import SentenceReader
from synergy.journal.history import History
from synergy.members.role import RoleMember
from synergy.models.gateway import Gateway, Parts
from synergy.settings import Settings
from synergy.small.chat.reader import WordSentenceReader, set_phrase
from synergy.small.member import SmallMember
from synergy.small.reader import SmallReader
from synergy.small.tables.reader import WordTableReader
from synergy.small.writer import SmallWriter
from synergy.tables.answers import TableReader
from synergy.tables.proposals import ModelTableReader
from synergy.team.drivers import BriefReader, RolePlayer, Writer
from synergy.team.reader import ModelReader
from synergy.team.writer import ModelWriter

STRONG: Parts = {
    RolePlayer: RoleMember,
    BriefReader: ModelReader(),
    Writer: ModelWriter(),
    SentenceReader: ModelSentenceReader(shortcut=set_phrase),
    TableReader: ModelTableReader(shortcut=WordTableReader()),
}
SMALL: Parts = {
    RolePlayer: SmallMember,
    BriefReader: SmallReader(),
    Writer: SmallWriter(),
    SentenceReader: WordSentenceReader(),
    TableReader: WordTableReader(),
}


def open_gateway(model: str | None, settings: Settings, history: History | None = None) -> Gateway:
    """With no model, that of the settings. With no history, no journal records the calls."""
    name = model or settings.model or "local"
    return Gateway(name, settings, history or History(""), {"strong": STRONG, "small": SMALL})
