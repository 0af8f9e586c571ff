"""Runs at work on threads of this process, while their caller gets on with other things."""

import asyncio
import logging
import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait

from synergy.api.ownership import read_history
from synergy.api.run import Run
from synergy.errors import ConflictError

MOST_AT_ONCE = 100
_TIDYING = 30


class Background:
    def __init__(self) -> None:
        self._work: dict[Future[None], Run] = {}

    def check_room(self) -> None:
        if len(self._work) >= MOST_AT_ONCE:
            raise ConflictError(f"{MOST_AT_ONCE} runs are at work. Wait for one, or stop one.")

    def start(self, run: Run) -> None:
        """Returns once the run is live, here or with the workers, or raises why it cannot be."""
        if run.settings.database_url:
            run._check_not_queued()
            run.submit()
            return
        self.check_room()
        if self._at_work(run.id) and not read_history(run.id, run.settings).ended:
            raise ConflictError(f"Run {run.id} is already at work.")
        self.await_tidying(run.id)
        begun, ended = Future[None](), Future[None]()
        ended.set_running_or_notify_cancel()

        async def work() -> None:
            try:
                await run._work(lambda event: None, lambda: begun.set_result(None))
            except Exception as error:
                if begun.done():
                    logging.getLogger(__name__).exception("Run %s broke off.", run.id)
                else:
                    begun.set_exception(error)
            finally:
                del self._work[ended]
                ended.set_result(None)

        self._work[ended] = run
        threading.Thread(target=asyncio.run, args=(work(),), daemon=True).start()
        wait([begun, ended], return_when=FIRST_COMPLETED)
        if begun.done():
            begun.result()

    def await_tidying(self, id: str) -> None:
        """A run that has ended may still be writing its report."""
        wait(self._at_work(id), _TIDYING)

    def _at_work(self, id: str) -> list[Future[None]]:
        return [end for end, run in list(self._work.items()) if run.id == id]

    def close(self) -> None:
        """Stops them all. Each can be resumed."""
        work = dict(self._work)
        stopping = [threading.Thread(target=run.stop) for run in work.values()]
        for thread in stopping:
            thread.start()
        wait(work, _TIDYING)
