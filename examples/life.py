"""Conway's Game of Life on a torus. Each cell is an agent that sees only its neighbours."""

from synergy.bdi import Agent, Environment

Place = tuple[int, int]

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}

cell = Agent("cell")


@cell.desire
def live(me: Agent) -> bool:
    return me.beliefs["neighbours"] in ((2, 3) if me.beliefs["alive"] else (3,))


@cell.plan("live")
def stay_or_be_born(me: Agent) -> str:
    return "live"


def world(size: int, alive: set[Place]) -> Environment:
    places = {f"{x},{y}": (x, y) for x in range(size) for y in range(size)}

    def perceive(state: set[Place], name: str) -> dict[str, int]:
        x, y = places[name]
        around = {((x + a) % size, (y + b) % size) for a in (-1, 0, 1) for b in (-1, 0, 1)}
        return {"alive": (x, y) in state, "neighbours": len((around - {(x, y)}) & state)}

    def update(state: set[Place], actions: dict[str, list[str]]) -> set[Place]:
        return {places[name] for name, taken in actions.items() if taken}

    return Environment(map(cell.spawn, places), alive, update, perceive)


if __name__ == "__main__":
    life = world(6, GLIDER)
    for _ in range(4):
        state = life.run()
        print(*("".join(".#"[(x, y) in state] for x in range(6)) for y in range(6)), "", sep="\n")
