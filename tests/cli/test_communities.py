import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import normalized_mutual_info_score

import untaught

NAMES = ["Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu"]
LINKS = [*combinations(NAMES[:6], 2), *combinations(NAMES[6:], 2), ("Bo", "Ida")]
GROUPS = dict(zip(NAMES, [0] * 6 + [1] * 6, strict=True))


def lines(form, links=LINKS):
    return "".join(form.format(*link, at=at, odd=at % 2 + 1) + "\n" for at, link in enumerate(links))


def found_in(tmp_path, text, **options):
    (tmp_path / "links.txt").write_text(text, encoding="utf-8")
    return untaught.find_communities(tmp_path / "links.txt", **options)


@pytest.mark.parametrize(("name", "least", "chance"), [("football", 0.88, 0.26), ("lastfm_asia", 0.62, 0.34)])
def test_known_communities_are_found(public_data, command, name, least, chance):
    summary = json.loads(command("communities", public_data / "networks" / f"{name}_edges.csv", "--json").out)
    rows = pl.read_csv(f"{name}_edges-communities/rows.csv")
    both = rows.join(pl.read_csv(public_data / "networks" / f"{name}_nodes.csv"), left_on="node", right_on="id")
    assert normalized_mutual_info_score(both["group"], both[:, -1]) >= least
    assert summary["verdict"]["kind"] == "distinct"
    assert summary["communities"]["rewired_modularity"] == pytest.approx(chance, abs=0.02)
    assert [group["size"] for group in summary["groups"]] == np.bincount(rows["group"]).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "who,whom\n" + lines("{},{}"),
        lines("{},{}"),
        lines("{} {}"),
        lines("{} {} 2.5"),
        lines("{1}\t{0}", LINKS[::-1]),
        "# A club\n# Nodes: 12\n# From\tTo\n" + lines("{}\t{}"),
        "% sym unweighted\n% 31 12 12\n" + lines("{} {}"),
        ",a,b\n" + lines("{at},{},{}"),
        "id,date,person,knows\n" + lines("{at},2024-01-0{odd},{},{}"),
        "weight;Target;Source\n" + lines("1,5;{1};{0}"),
        "a,b,timestamp\n" + lines("{},{},17000000{odd}0"),
        lines("{},{},17000000{odd}0"),
        "a,b\n" + lines("{},{}") + lines("{1},{0}", LINKS[:9]) + "Al,Bo\nAl,Al\nCy,\n",
        "a,b,calls\n" + lines("{},{},3") + lines("{1},{0},3", LINKS[:9]) + "Al,Lu,0\n",
    ],
)
def test_an_edge_list_in_any_form_gives_the_same_network(tmp_path, text):
    found = found_in(tmp_path, text)
    assert dict(found.rows["node", "group"].rows()) == GROUPS
    assert (found.communities.n_links, found.communities.is_weighted) == (31, False)
    assert found.communities.modularity == pytest.approx(30 / 31 - 1 / 2)


@pytest.mark.parametrize("first", ["0,1", "1,2", "2001,2002", "1,2,3"])
def test_a_first_row_of_numbers_is_a_link(tmp_path, first):
    rest = lines("{},{}" + ",4" * (first.count(",") - 1), list(combinations(range(20, 26), 2)))
    assert found_in(tmp_path, f"{first}\n{rest}").communities.n_links == 16


def test_hubs_bridges_and_loners():
    found = untaught.find_communities(pd.DataFrame([*LINKS, ("Bo", "Jo"), ("Cy", "Zed"), ("Una", "Una")]))
    (bridge,) = found.communities.bridges
    assert (bridge.n_links, bridge.nodes[0].node, bridge.nodes[0].n_links) == (2, "Bo", 2)
    assert found.groups[0].name == "around Cy"
    assert found.rows.filter(node="Bo").row(0) == ("Bo", 0, 7, 2)
    assert found.rows.filter(node="Una").row(0) == ("Una", -1, 0, 0)
    assert "In no group (-1): 1 node" in repr(found)


def test_weights_and_counted_rows_decide_where_all_are_linked():
    pairs = [(a, b, 6 if GROUPS[a] == GROUPS[b] else 1) for a, b in combinations(NAMES, 2)]
    weighted = pl.DataFrame(pairs, ["a", "b", "calls"], orient="row")
    log = pl.DataFrame([pair[:2] for pair in pairs for _ in range(pair[2])], orient="row")
    for edges in (weighted, log):
        found = untaught.find_communities(edges)
        assert (found.verdict.kind, dict(found.rows["node", "group"].rows())) == ("distinct", GROUPS)
    assert 'weighed by "calls"' in untaught.find_communities(weighted).notes[0]
    assert untaught.find_communities(weighted, ignore="calls").verdict.kind == "none"


def test_a_random_network_has_none_and_row_order_does_not_matter():
    random = np.random.default_rng(0)
    edges = pl.DataFrame({"a": random.integers(300, size=1200), "b": random.integers(300, size=1200)})
    edges = edges.with_columns(weight=random.random(1200))
    found, again = (untaught.find_communities(each) for each in (edges, edges.sample(fraction=1, shuffle=True, seed=1)))
    assert found.verdict.kind == "none"
    assert found.rows.equals(again.rows)
    assert found.summary == again.summary


def test_a_grid_beats_chance_but_its_borders_are_not_firm():
    cells = np.arange(400).reshape(20, 20)
    edges = np.c_[np.r_[cells[1:].ravel(), cells[:, 1:].ravel()], np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()]]
    assert untaught.find_communities(edges).verdict.kind == "overlapping"


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("a,b\n" + lines("{},{}"), ["--source", "aa", "--target", "b"], 'Did you mean "a"'),
        ("a,b\n" + lines("{},{}"), ["--source", "a"], "Pass both"),
        ("a,b\n" + lines("{},{}"), ["--resolution", "0"], "--resolution must be"),
        ("a,b,calls,minutes\n" + lines("{},{},{odd},{at}"), [], "Name one with --strength"),
        ("a,b,weight\n" + lines("{},{},-{odd}"), [], "negative"),
        ("a,b,c\n" + lines("{},x{odd},y{at}"), [], "Name them with --source and --target"),
        ("a,b\n" + lines("{0},{0}"), [], "No row links two different nodes"),
        ("a\n" + lines("{}"), [], "one column"),
        (",a,b,c,d\na,0,1,1,0\nb,1,0,0,1\nc,1,0,0,1\nd,0,1,1,0\n", [], "like a matrix"),
    ],
)
def test_mistakes_are_named(command, text, words, message):
    Path("links.csv").write_text(text)
    assert message in command("communities", "links.csv", *words, expect=2).err


def test_names_stay_text_and_no_rows_leaves_them_out(command, open_report):
    Path("links.csv").write_text("a,b\n" + lines("{},{}").replace("Bo", "<img src=x onerror=alert(1)>"))
    command("communities", "links.csv", "--out", "named")
    page = open_report("named/report.html")
    assert "<img src=x" in page.inner_text("#bridges")
    assert page.locator("#chart-network .point").count() == 12
    assert "Ida" not in command("communities", "links.csv", "--out", "bare", "--no-rows").out
    assert "Ida" not in Path("bare/report.html").read_text("utf-8") + Path("bare/summary.json").read_text()


NEIGHBOURS = [[one, *(b if a == one else a for a, b in LINKS if one in (a, b))] for one in NAMES]
PAJEK = "*Vertices 12\n" + "".join(f'{at} "{name}" 0.1 0.2\n' for at, name in enumerate(NAMES, 1))


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} {{}}"),
        lines("{} {} {{'weight': 2.5, 'kind': 'old friend'}}"),
        "".join(";".join(row) + "\n" for row in NEIGHBOURS),
        "".join(f"{one}: {', '.join(others)}\n" for one, *others in NEIGHBOURS),
        PAJEK + "*Edges\n" + lines("{} {} 1.0", [(NAMES.index(a) + 1, NAMES.index(b) + 1) for a, b in LINKS]),
    ],
)
def test_other_programs_files_give_the_same_network(tmp_path, text):
    found = found_in(tmp_path, text)
    assert dict(found.rows["node", "group"].rows()) == GROUPS
    assert found.communities.n_links == 31


@pytest.mark.parametrize(("text", "name"), [("graph [\n  node [\n", "GML"), ("<?xml ?>\n<graphml>", "GraphML")])
def test_files_that_are_not_read_are_named(tmp_path, text, name):
    with pytest.raises(untaught.InputError, match=name):
        found_in(tmp_path, text)


def test_less_distance_is_closer():
    pairs = [(a, b, 5 if GROUPS[a] == GROUPS[b] else 300) for a, b in combinations(NAMES, 2)]
    for name, options in (("distance_km", {}), ("minutes", {"distance": "minutes"})):
        found = untaught.find_communities(pl.DataFrame(pairs, ["a", "b", name], orient="row"), **options)
        assert dict(found.rows["node", "group"].rows()) == GROUPS


@pytest.mark.parametrize(
    ("names", "kinds", "n_nodes"),
    [(["director_id", "board_id"], None, 72), (["employee_id", "manager_id"], None, 60), (["a", "b"], 2, 72)],
)
def test_two_kinds_of_node_may_share_numbers(names, kinds, n_nodes):
    seats = [(one + 1, one % 3 * 4 + (one + step) % 4 + 1) for one in range(60) for step in range(3)]
    assert len(untaught.find_communities(pl.DataFrame(seats, names, orient="row"), kinds=kinds).rows) == n_nodes


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_on_a_map_are_no_communities(seed):
    points = np.random.default_rng(seed).random((300, 2))
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort()[:, 1:9]
    assert untaught.find_communities(np.c_[np.arange(300).repeat(8), nearest.ravel()]).verdict.kind == "none"


@pytest.mark.parametrize(("n_fields", "kind"), [(1, "none"), (4, "distinct")])
def test_teams_make_communities_only_if_they_keep_to_fields(n_fields, kind):
    random = np.random.default_rng(0)
    papers = [random.choice(400 // n_fields, 2 + at % 5, replace=False) * n_fields + at % n_fields for at in range(300)]
    links = [pair for authors in papers for pair in combinations(authors, 2)]
    assert untaught.find_communities(np.array(links)).verdict.kind == kind
