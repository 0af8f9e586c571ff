"""Follows a page of the docs as its reader would: each example in turn, in one folder.

An example in an unknown language, or a shell line with an unknown program, fails.
"""

import io
import re
import shlex
import shutil
import subprocess
import tomllib
from contextlib import redirect_stdout
from pathlib import Path

import click
import yaml
from experiments import exact, save
from release.surface import SETTINGS

import synergy
from synergy.bdi import load_agentspeak
from synergy.cli import synergy as command

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
_FENCE = re.compile(r"^( *)(```+|~~~+)(\w*)\n(.*?)^\1\2$", re.S | re.M)
_CHECKED = ("python", "yaml", "sh", "console", "asl", "toml")
_SHOWN_ONLY = ("text", "markdown", "mermaid")
_SERVICE = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):8765")
# A command is parsed, and not run, if it needs a server, a worker, hosted agents or the local
# model, if its example names a service, or if it is one of the measurements on real models.
_NEEDS_MORE = re.compile(r"serve|mcp|host|worker|network|verify|logistics|--detach|local(:.*)?")
_MEASUREMENTS = "evaluation.md"
_FILES = {
    "brief.md": "We sell lamps. In the column arm, old is the control. Should we ship new?",
    "draft.md": "Refunds take 9 days.",
    "policy.md": "Every customer can get a refund. Acme is a customer.",
    "questions.csv": "question,answer\nHow many days does a refund take?,9",
    "research/refunds.md": "Refunds take 9 days. 35% of trial users convert.",
    "research/customers.csv": "plan,churned\nmonthly,yes\nmonthly,no\nyearly,no",
}


def examples(page):
    """The language and the text of each."""
    text = PAGES[page].read_text(encoding="utf-8")
    assert not re.search("```|~~~", _FENCE.sub("", text)), f"{page} has a fence that is misread."
    return [(found[3], found[4]) for found in _FENCE.finditer(text)]


def dead(page):
    """Its links to a file that is not there, or to a heading that is not in that file."""

    def prose(file):
        return _FENCE.sub("", file.read_text(encoding="utf-8"))

    def anchors(file):
        headings = re.findall(r"^#+ (.*)", prose(file).lower(), re.M)
        named = re.findall(r'<a (?:id|name)="(.*?)"', prose(file))
        return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings] + named

    def leads(link):
        path, _, anchor = link.partition("#")
        file = page.parent / path if path else page
        return file.exists() and (not anchor or anchor in anchors(file))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    return [f"{page.name}: {link}" for link in links if not leads(link)]


def shell_lines(text):
    """The words of each command. A quotation or a backslash carries it over to the next line."""
    line = ""
    for piece in text.replace("\\\n", " ").splitlines(keepends=True):
        line += piece
        try:
            words = shlex.split(line, comments=True)
        except ValueError:
            continue
        line = ""
        while "&&" in words:
            yield words[: words.index("&&")]
            words = words[words.index("&&") + 1 :]
        if words:
            yield words


def parse(words, group=command):
    """As click does before it calls the command."""
    while isinstance(group, click.Group):
        name, group, words = group.resolve_command(click.Context(group), words)
    group.make_context(name, list(words))


class Reader:
    def __init__(self, page, cli, write, serve):
        self.page, self._cli, self._write, self._serve = page, cli, write, serve
        self.examples = examples(page)
        self.unread = list(self.examples)
        self.results = []
        """Of the team that each YAML example makes."""
        self.scenario_file = "example.yaml"
        self.printed = ""
        self.names = {}
        """What its Python examples define."""
        self.before_each = lambda words: None
        """Is given each `synergy` command, to set the scene for it."""
        self._served, self._needs_services = None, False

    def take(self, language):
        """The next example in a language, for a test that uses it in a way of its own."""
        found = next(example for example in self.unread if example[0] == language)
        self.unread.remove(found)
        return found[1]

    def follow(self):
        for name, text in _FILES.items():
            self._write(name, text)
        if "examples/" in "".join(text for _, text in self.unread):
            shutil.copytree(ROOT / "examples", "examples", dirs_exist_ok=True)
        rows = exact({"old": (400, 4000), "new": (520, 4000)})
        save(rows, "results.csv")
        save([{k.replace("arm", "flow"): v for k, v in r.items()} for r in rows], "checkout.csv")
        while self.unread:
            language, text = self.unread.pop(0)
            if named := re.match(r"(?:#|//) ([\w.]+\.\w+)\n", text):
                self._write(named[1], text)
                if named[1].count(".") > 1:  # A rulebook or its cases, which a command then reads.
                    continue
            if language not in _SHOWN_ONLY:
                assert language in _CHECKED, f"{self.page} has {language!r}, which nothing checks."
                getattr(self, f"_{language}")(text)

    def _python(self, text):
        if _SERVICE.search(text):
            text = _SERVICE.sub(self._service().url, text)
        self.names["__name__"] = "__main__"
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(text, self.page, "exec"), self.names)
        self.printed += printed.getvalue()

    def _asl(self, text):
        load_agentspeak(self._write("example.asl", text))

    def _toml(self, text):
        tomllib.loads(text)

    def _yaml(self, text):
        """Part of a scenario. The team is run, unless it has remote members."""
        fields = yaml.safe_load(text)
        roles = {"lead": {"title": "lead"}} | fields.get("roles", {"clerk": {"title": "clerk"}})
        base = {
            "problem": "We sell lamps. 31% of buyers reorder.",
            "boss": "lead",
            "phases": [{"name": "review", "goal": "Review it.", "hear_everyone": True}],
            "documents": ["checkout.csv"] * ("experiment" in fields),
        }
        file = self._write(self.scenario_file, yaml.safe_dump(base | fields | {"roles": roles}))
        team = synergy.load_team(file)
        if not any({"url", "find", "address"} & role.keys() for role in roles.values()):
            inputs = {name: value or "lamps" for name, value in team.scenario.inputs.items()}
            self.results.append(result := team.start(inputs=inputs).wait())
            assert result.status in ("finished", "waiting") and result.notes == (), (
                result.stop_reason
            )

    def _console(self, text):
        """A command after `$`, and what it prints."""
        for session in re.split(r"^\$ ", text, flags=re.M)[1:]:
            line, *shown = session.splitlines()
            self.printed = ""
            self._sh(line)
            missing = [row for row in shown if row != "..." and row not in self.printed]
            assert not missing, f"{line} does not print {missing}:\n{self.printed}"

    def _sh(self, text):
        subprocess.run(["bash", "-n"], input=text, text=True, check=True)
        self._needs_services = self.page == _MEASUREMENTS
        for words in shell_lines(text):
            self._line(words)

    def _line(self, words):
        match words:
            case ["synergy", *given]:
                self._synergy(given)
            case ["curl", *given]:
                self._curl(given)
            case ["echo", text, ">", file]:
                self._write(file, text)
            case ["export", *settings]:
                self._needs_services = True
                self._known([word for word in settings if "=" in word])
            case [setting, *rest] if "=" in setting:
                self._known([setting])
                before, self._needs_services = self._needs_services, True
                self._line(rest)
                self._needs_services = before
            case ["pip" | "peers/bin/pip", "install", *given]:
                self._pip(given)
            case ["make", target]:
                assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.M)
            case ["docker", "compose", "up", "--wait", *services]:
                assert {*services} <= {*yaml.safe_load(self._stack())["services"]}
            case ["for", _, "in", *rest]:
                assert all(name in self._stack() for name in " ".join(rest).split(";")[0].split())
            case ["python", script, *given] | [script, *given] if (ROOT / script).is_file():
                source = (ROOT / script).read_text(encoding="utf-8")
                assert all(f'"{flag}"' in source for flag in given if flag.startswith("--"))
            case ["python3", "-m", "venv", _] | [".", ".venv/bin/activate"] | ["pytest"]:
                pass  # These are Python's own.
            case _:
                raise AssertionError(f"{self.page} has a command that nothing checks: {words}")

    def _synergy(self, words):
        words = ["1" if word == "TURN" else word for word in words]
        parse(words)
        if self._needs_services or any(map(_NEEDS_MORE.fullmatch, words)):
            return
        self.before_each(words)
        done = self._cli(*(synergy.list_runs()[-1].id if w == "ID" else w for w in words))
        is_waiting = done.exit_code == 3 and words[0] == "resume"
        is_answer = is_waiting or (done.exit_code == 1 and words[0] == "audit")
        assert done.exit_code == 0 or is_answer, f"synergy {shlex.join(words)}\n{done.output}"
        self.printed += done.stdout

    def _curl(self, words):
        def value(flag):
            return [words[n + 1] for n, word in enumerate(words) if word == flag]

        (path,) = (_SERVICE.sub("", word) for word in words if _SERVICE.match(word))
        headers = dict(header.split(": ") for header in value("-H"))
        method, data = ("POST", value("-d")[0]) if "-d" in words else ("GET", None)
        with self._service().send(method, path, headers=headers, data=data, stream=True) as reply:
            assert reply.ok, reply.text
            self.printed += next(reply.iter_content(None)).decode()

    def _pip(self, words):
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
        if words[0] == "--group":
            assert words[1] in project["dependency-groups"]
        else:
            name, extras = re.fullmatch(r"(.+?)(?:\[(.*)\])?(?: @ .*)?", words[-1]).groups("")
            assert name in (".", project["project"]["name"])
            assert {*re.findall(r"[\w-]+", extras)} <= {
                *project["project"]["optional-dependencies"]
            }, extras

    def _known(self, settings):
        source = SETTINGS.read_text(encoding="utf-8")
        assert all(f'"{setting.partition("=")[0]}"' in source for setting in settings), settings

    def _stack(self):
        return (ROOT / "docker-compose.yml").read_text(encoding="utf-8")

    def _service(self):
        self._served = self._served or self._serve()
        return self._served
