"""A rulebook's review for the console."""

from pathlib import Path

from fastapi import APIRouter

from synergy.api.rulebooks import PolicyCheck, cases_beside, check_policy, is_cases
from synergy.errors import InputError
from synergy.files import read_text
from synergy.rulebook import files as rulebooks
from synergy.rulebook.written import Passage, Rule, Rulebook
from synergy.web.service import CurrentService
from synergy.web.uploads import FACTS, Body, Uploads, passing_uploads

router = APIRouter(prefix="/api/reviews")


class Review(Body):
    facts: Uploads
    """Policies, rulebooks, and their cases."""


class ReviewPage(PolicyCheck):
    written: tuple[Rule, ...]
    """Each rule with its logic and its passages."""
    background: tuple[Passage, ...]
    files: dict[str, str]
    """The text of each rulebook, by its name."""


@router.post("")
def review(body: Review, service: CurrentService) -> ReviewPage:
    """As `synergy check` on a policy. One with no rulebook is compiled by the server's model."""
    with passing_uploads() as files:
        sent = files.keep(body.facts, FACTS)
        if not (policies := [path for path in sent if not is_cases(path)]):
            raise InputError("Add a policy or a rulebook to review.")
        expected = [cases_beside(path) for path in policies]
        for stray in (path for path in sent if path not in (*policies, *expected)):
            raise InputError(f"{stray.name} belongs to no policy. Call it {expected[0].name}.")
        found = check_policy(policies, service.settings)
        texts = {path.name: read_text(path) for path in map(Path, found.rulebooks)}
        whole = sum((rulebooks.loaded(text, name) for name, text in texts.items()), Rulebook())
        more = {"rulebooks": tuple(texts), "written": whole.rules, "background": whole.background}
        return files.without_paths(ReviewPage.model_validate(dict(found) | more | {"files": texts}))
