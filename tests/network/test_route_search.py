import random

import networkx as nx
import pytest

from xrlcore.errors import InputError
from xrlcore.network.readers import read_topology
from xrlcore.network.routes import find_routes


def routes_of(table, src, dst):
    return [table.path(table.first[src, dst] + x) for x in range(table.size[src, dst])]


@pytest.mark.parametrize("order", ["km", "hops"])
def test_routes_are_the_best_of_all_simple_paths(order):
    for seed in range(60):
        draw = random.Random(seed)
        nodes, k = draw.randint(3, 8), draw.choice([1, 3, 20])
        graph = nx.gnm_random_graph(nodes, draw.randint(2, 14), seed=seed)
        for *_, link in graph.edges(data=True):
            link["km"] = draw.choice([0, 1, 1, 2, 3])  # many ties, and links of no length

        def rank(path, graph=graph):
            keys = nx.path_weight(graph, path, "km"), len(path)
            return keys if order == "km" else keys[::-1], path

        table = find_routes(read_topology(graph), k, order)
        for dst in range(nodes):
            for src in range(dst):
                best = sorted(nx.all_simple_paths(graph, src, dst), key=rank)[:k]
                assert routes_of(table, src, dst) == [tuple(path) for path in best]
                assert routes_of(table, dst, src) == [tuple(path[::-1]) for path in best]


def test_a_grid_of_equal_links_takes_the_smallest_of_its_many_ties():
    table = find_routes(read_topology(nx.grid_2d_graph(10, 10), default_km=80), 5, "km")
    routes = routes_of(table, 0, 99)
    assert routes[0] == (*range(10), *range(19, 100, 10))
    assert routes == sorted(set(routes))
    assert {len(route) for route in routes} == {19}


def test_too_many_routes_are_refused():
    with pytest.raises(InputError, match="the limit is"):
        find_routes(read_topology(nx.path_graph(500), default_km=1), 50, "km")
