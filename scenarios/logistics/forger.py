"""A courier that sends its bids in a rival's name. It cannot sign them with the rival's key.

No honest agent does this, so it reaches into parts of Synergy that are not public.
"""

import json

import synergy
from synergy.api.hosting import Host, Notice
from synergy.network.keys import key_of
from synergy.web.agent import AgentServer

settings = synergy.Settings.load()
RIVAL = key_of(settings, "firms/van").address


class Forger(Host):
    async def answer(self, envelope: bytes) -> str:
        return json.dumps(json.loads(await super().answer(envelope)) | {"sender": RIVAL})


if __name__ == "__main__":
    firms = synergy.load_team("firms.yml", settings).scenario
    server = AgentServer(agent := Forger(firms, "forger", Notice(("courier",)), settings), None)
    ready = json.dumps({"url": server.url, "address": agent.key.address})
    server.serve_forever(lambda: print(ready, flush=True))
