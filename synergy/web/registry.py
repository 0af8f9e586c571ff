"""The registry's routes. A change is a signed envelope, so they need no sign-in of their own."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from synergy.network.listings import Listings, Reputations, Search
from synergy.records import Record
from synergy.web.service import CurrentService

router = APIRouter(prefix="/registry")

_LARGEST = 500_000


class About(Record):
    address: str
    """What envelopes are addressed to."""
    protocols: dict[str, str]


@router.get("")
def get_registry(service: CurrentService) -> About:
    address = service.registry.address
    from synergy.network.protocols import ALL

    return About(address=address, protocols={protocol.name: protocol.digest for protocol in ALL})


@router.get("/agents")
def find_agents(wanted: Annotated[Search, Query()], service: CurrentService) -> Listings:
    return service.registry.search(wanted)


@router.get("/reputations")
def get_reputations(
    address: Annotated[list[str], Query(max_length=100)], service: CurrentService
) -> Reputations:
    return service.registry.reputations(address)


@router.post("")
async def send_to_registry(request: Request, service: CurrentService) -> Response:
    """The body is an envelope of the registry protocol."""
    if len(envelope := await request.body()) > _LARGEST:
        raise HTTPException(400, f"An envelope has at most {_LARGEST:,} bytes")
    answer = await run_in_threadpool(lambda: service.registry.receive(envelope))
    return Response(answer.model_dump_json(), media_type="application/json")
