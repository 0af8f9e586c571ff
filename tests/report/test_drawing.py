"""The graph as the console draws it."""

PROBLEM = """We sell thermostats. Homes used 12.3% less electricity. The plan costs $9 a month.
Two installers advise against a launch. 45% of users use the AI feature."""


def test_the_graph_is_searched_by_meaning_and_has_relations(serve):
    api = serve({"members": "ann"})
    api.start(problem=PROBLEM, facts=[{"name": "staff.lp", "text": "manages(mira, otto)."}])
    api.wait()

    def found(words):
        nodes = api.get("runs/r/graph", words=words)["nodes"]
        return [node["text"] for node in nodes if node["by"] == "user"]

    assert found("energy savings")[0] == "Homes used 12.3% less electricity."
    assert found("pricing") == ["The plan costs $9 a month."]
    assert found("AI")[0] == "45% of users use the AI feature."
    assert "Two installers advise against a launch." in set(found("")) - set(found("AI"))
    assert found("zebra") == []

    graph = api.get("runs/r/graph", words="Otto")
    names = {node["id"]: node["text"] for node in graph["nodes"] if node["kind"] == "entity"}
    edge = next(edge for edge in graph["edges"] if edge["relation"])
    said = names[edge["tail"]], edge["relation"]["type"], names[edge["head"]]
    assert said == ("mira", "manages", "otto") and len(names) == 2
    near = api.get("runs/r/graph", around=edge["head"])
    assert {node["text"] for node in near["nodes"] if node["by"]} == {"manages(mira,otto)."}
