"""What does the work under each profile."""

from synergy.members.role import RoleMember
from synergy.small.member import SmallMember
from synergy.small.reader import SmallReader
from synergy.small.writer import SmallWriter
from synergy.team.drivers import Driver, Drivers
from synergy.team.reader import ModelReader
from synergy.team.writer import ModelWriter

DRIVERS: Drivers = {
    "strong": Driver(RoleMember, ModelReader(), ModelWriter()),
    "small": Driver(SmallMember, SmallReader(), SmallWriter()),
}
