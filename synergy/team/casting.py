"""A role, or a whole team, taken out of its scenario to be hosted."""

from synergy.errors import InputError
from synergy.team.located import suggest
from synergy.team.scenario import Phase, Role, Scenario


def cast_alone(scenario: Scenario, name: str | None) -> tuple[Role, str, Scenario]:
    """The role, the name of its key, and a scenario in which it is the only member."""
    keys = [key for key in scenario.roles if key != scenario.boss]
    key = scenario.key(name) if name is not None else None
    if name is None:
        focus = " ".join([*(phase.goal for phase in scenario.phases), scenario.decision.question])
        role = Role(name=scenario.name[:60], title="team", focus=focus, team=scenario.name)
        alone, teams = Scenario.model_construct(folder=scenario.folder), {role.name: scenario}
    elif key is None or key not in keys:
        raise InputError(f"{scenario.name} has no member {name!r}. {suggest(name, keys)}")
    else:
        role, alone = scenario.roles[key], scenario
        teams = {n: team for n, team in scenario.teams.items() if n == role.name}
    if role.is_remote:
        raise InputError(f"{role.name} is itself remote, so there is nothing here to host.")
    if role.kind or any(map(_needs_a_person, teams.values())):
        raise InputError("A hosted turn cannot wait for a person. Leave out people and approvals.")
    kept = {"folder", "documents", "facts", "rules", "without", "limits", "prompts"}
    kept |= {"grader", "web_search"}
    boss = f"{key} caller"
    cast = Scenario(
        **{name: getattr(alone, name) for name in kept},
        name=scenario.name,
        problem="The caller states the problem.",
        boss=boss,
        roles={boss: Role(name=f"{role.name[:40]}'s caller", title="boss"), key or "team": role},
        phases=(Phase(name="hosted", goal="Do the task."),),
        teams=teams,
    )
    return role, f"{scenario.name}/{key or ''}", cast


def _needs_a_person(team: Scenario) -> bool:
    gates = [team.decision.approval, *(phase.approval for phase in team.phases)]
    people = (role.kind for role in team.roles.values())
    return any([*gates, *people]) or any(map(_needs_a_person, team.teams.values()))
