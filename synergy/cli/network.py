"""Commands that host a member, verify a run, and deal with the registry."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

import click

import synergy
from synergy.cli.options import (
    guarded,
    host_option,
    model_option,
    model_options,
    print_json,
    serving,
)
from synergy.cli.terminal import say
from synergy.files import as_typed
from synergy.network import check_installed


def _place(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    with suppress(ValueError):
        if text is None:
            return None
        latitude, longitude = map(float, text.split(","))
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    raise click.BadParameter("give latitude and longitude in degrees, as in 52.2,0.12.")


def _tags(context: click.Context, option: click.Parameter, tags: tuple[str, ...]) -> Any:
    return tuple(map(as_typed, tags))


def _key_name(context: click.Context, option: click.Parameter, name: str | None) -> Any:
    """A whole team's key is named as that of a role with no name."""
    return name and as_typed(name) + "/" * ("/" not in name)


tag_option = click.option(
    "--tag", "tags", multiple=True, callback=_tags, metavar="TAG", help="Repeatable."
)
as_option = click.option(
    "--as",
    "name",
    callback=_key_name,
    metavar="SCENARIO[/ROLE]",
    help="For a team or member that this workspace hosts.",
)


@click.command()
@click.argument("scenario")
@click.option("--role", metavar="ROLE", help="This member alone, in place of the whole team.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="A free one by default."
)
@host_option
@click.option("--url", metavar="URL", help="Where others reach it, if that is elsewhere.")
@tag_option
@click.option("--location", callback=_place, metavar="LAT,LON", help="Where it works.")
@click.option("--domain", metavar="NAME", help="A domain to bind to it by a TXT record.")
@model_options
@guarded
def host(
    scenario: str, role: str | None, settings: synergy.Settings, as_json: bool, **options: Any
) -> None:
    """Serve a team, or one member, as an A2A agent."""
    check_installed()
    from synergy.api.hosting import Host, Notice
    from synergy.web.agent import AgentServer

    notice = Notice(options["tags"], options.pop("location"), options.pop("domain"))

    with serving(as_json) as ready:
        agent = Host(synergy.load_team(scenario, settings).scenario, role, notice, settings)
        server = AgentServer(agent, settings.token, **options)
        place = {"url": server.url, "address": agent.key.address}
        said = f"{agent.key.address} is at {server.url}. Ctrl-C stops it."
        server.serve_forever(lambda: ready(place, said))


@click.command()
@click.argument("id")
@guarded
def verify(id: str, as_json: bool) -> None:
    """Check a run's signatures, and its report against them."""
    found = synergy.open_run(id).verify()
    if as_json:
        print_json(found)
    else:
        for signer in found.signers:
            who = signer.agent or signer.member
            say(f"Turn {signer.turn}, {who}: {signer.address or 'a foreign agent, unsigned'}")
        held = f"All {found.signatures} signatures hold. {found.sealed_by} sealed the journal."
        say("\n".join(found.problems) or held, label="Verified." if found.verified else "Failed.")
    sys.exit(not found.verified)


@click.group()
def network() -> None:
    """Find agents, rate them, and see credits and mail."""


@network.command()
@click.argument("can", metavar="[TEXT]", default="")
@tag_option
@click.option("--protocol", default="", metavar="DIGEST", help="Or turns, or contract-net.")
@click.option("--near", callback=_place, metavar="LAT,LON", help="Around this place.")
@click.option("--within", "within_km", type=float, metavar="KM", help="50 by default.")
@click.option("--domain", default="", metavar="NAME", help="The agent bound to this domain.")
@click.option("--limit", type=int, default=10, metavar="N", help="10 by default.")
@guarded
def find(near: tuple[float, float] | None, as_json: bool, **fields: Any) -> None:
    """Search the registry. TEXT says what the agent can do."""
    check_installed()
    from synergy.api import network
    from synergy.report.deals import reputation

    if fields["within_km"] is None:
        del fields["within_km"]
    elif not near:
        raise synergy.InputError("--within goes with --near.")
    place = dict(zip(("latitude", "longitude"), near or (), strict=False))
    found = network.find(synergy.Settings.load(), **fields, **place)
    if as_json:
        return print_json({"agents": found})
    for agent in found:
        where = [agent.url, agent.domain, agent.km is not None and f"{agent.km:.1f} km away"]
        say(" ".join(agent.description.split()), label=f"{agent.name}:")
        say(f"  {agent.address}\n  {', '.join(str(part) for part in where if part)}")
        say(f"  Reputation: {reputation(agent.reputation)}")
    if not found:
        say("No agent fits.")


@network.command()
@click.option("--add", type=click.IntRange(1, 10**9), metavar="N", help="Issue this many.")
@click.option("--to", metavar="ADDRESS", help="To this account, in place of your own.")
@as_option
@guarded
def credits(add: int | None, to: str | None, name: str | None, as_json: bool) -> None:
    """Show your address and credits, which are not money."""
    check_installed()
    from synergy.api import network

    if (to and not add) or (name and add):
        raise synergy.InputError("--to goes with --add, and --as goes with neither.")
    settings = synergy.Settings.load()
    found = network.statement_of(name, settings) if name else network.credits(settings, add, to)
    if as_json:
        return print_json(found)
    if to:
        say(f"Issued {add:,} to {to}.")
    say(f"{found.address} has {found.balance:,} credits, and {found.in_escrow:,} in escrow.")
    for entry in found.entries[:10]:
        say(f"{entry.amount:+8,}  {entry.memo}")


@network.command()
@click.argument("id")
@click.argument("turn", type=int)
@click.argument("stars", type=int)
@click.option("--review", default="", metavar="TEXT", help="A model reads how favourable it is.")
@model_option
@guarded
def rate(
    id: str, turn: int, stars: int, review: str, settings: synergy.Settings, as_json: bool
) -> None:
    """Give the bidder who had a run's TURN from 1 to 5 STARS."""
    reading = synergy.open_run(id, settings).rate(turn, stars, review)
    if as_json:
        print_json({"stars": stars, "read_by_model": reading})
    else:
        say("Rated." + f" The model reads the review as {reading}." * bool(reading))


@network.command()
@click.argument("address")
@click.argument("text")
@guarded
def send(address: str, text: str, as_json: bool) -> None:
    """Leave a signed letter in an agent's mailbox."""
    check_installed()
    from synergy.api import network

    network.send(address, text, synergy.Settings.load())
    print_json({"to": address}) if as_json else say("Posted. It waits for up to a week.")


@network.command()
@as_option
@guarded
def mail(name: str | None, as_json: bool) -> None:
    """Collect your letters."""
    check_installed()
    from synergy.api import network
    from synergy.records import USER

    letters = []

    def show(sender: str, text: str) -> None:
        letters.append({"sender": sender, "text": text})
        say(text, label=f"{sender}:", err=as_json)

    network.collect(name or USER, synergy.Settings.load(), show)
    if as_json:
        print_json({"letters": letters})
    elif not letters:
        say("No letters.")


COMMANDS = (host, network, verify)
