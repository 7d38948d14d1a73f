"""The two benchmark networks.

Link lengths and the traffic weights are those of Chen et al., "DeepRMSA", Journal of Lightwave
Technology 37(16), 2019. They are benchmark figures, not the distances between the cities.
"""

from xrlcore.network.topology import Demand, Link, Node, Topology


def _topology(name: str, cities: str, links: str) -> Topology:
    nodes = []
    for number, city in enumerate(cities.split(";"), start=1):
        label, longitude, latitude = city.strip().rsplit(maxsplit=2)
        nodes.append(Node(id=str(number), label=label, x=float(longitude), y=float(latitude)))
    triples = [[int(field) for field in link.split()] for link in links.split(";")]
    return Topology(
        name=name,
        nodes=tuple(nodes),
        links=tuple(Link(a=a - 1, b=b - 1, km=km) for a, b, km in triples),
        geographic=True,
    )


NSFNET = _topology(
    "nsfnet",
    """Seattle -122.3 47.6; Palo Alto -122.1 37.4; San Diego -117.2 32.7;
    Salt Lake City -111.9 40.8; Boulder -105.3 40.0; Houston -95.4 29.8; Lincoln -96.7 40.8;
    Champaign -88.2 40.1; Pittsburgh -80.0 40.4; Atlanta -84.4 33.7; Ann Arbor -83.7 42.3;
    Ithaca -76.5 42.4; Princeton -74.7 40.4; College Park -76.9 39.0""",
    """1 2 1050; 1 3 1500; 1 8 2400; 2 3 600; 2 4 750; 3 6 1800; 4 5 600; 4 11 1950; 5 6 1200;
    5 7 600; 6 10 1050; 6 14 1800; 7 8 750; 7 10 1350; 8 9 750; 9 10 750; 9 12 300; 9 13 300;
    11 12 600; 11 13 750; 12 14 300; 13 14 150""",
)

COST239 = _topology(
    "cost239",
    """London -0.1 51.5; Paris 2.4 48.9; Brussels 4.4 50.9; Amsterdam 4.9 52.4;
    Luxembourg 6.1 49.6; Zurich 8.5 47.4; Milan 9.2 45.5; Copenhagen 12.6 55.7;
    Berlin 13.4 52.5; Prague 14.4 50.1; Vienna 16.4 48.2""",
    """1 2 900; 1 3 780; 1 4 1100; 1 8 2620; 2 3 600; 2 5 800; 2 6 1200; 2 7 1640; 2 9 2180;
    3 4 420; 3 5 440; 3 7 1860; 4 5 780; 4 8 1520; 4 9 1320; 5 6 700; 5 10 1460; 6 7 640;
    6 10 1130; 6 11 1460; 7 11 1640; 8 9 780; 8 10 1480; 9 10 680; 9 11 1320; 10 11 640""",
)

TOPOLOGIES = {topology.name: topology for topology in (NSFNET, COST239)}

_DEEPRMSA_WEIGHTS = """\
0 2 1 1 1 4 1 1 2 1 1 1 1 1
2 0 2 1 8 2 1 5 3 5 1 5 1 4
1 2 0 2 3 2 11 20 5 2 1 1 1 2
1 1 2 0 1 1 2 1 2 2 1 2 1 2
1 8 3 1 0 3 3 7 3 3 1 5 2 5
4 2 2 1 3 0 2 1 2 2 1 1 1 2
1 1 11 2 3 2 0 9 4 20 1 8 1 4
1 5 20 1 7 1 9 0 27 7 2 3 2 4
2 3 5 2 3 2 4 27 0 75 2 9 3 1
1 5 2 2 3 2 20 7 75 0 1 1 2 1
1 1 1 1 1 1 1 2 2 1 0 2 1 61
1 5 1 2 5 1 8 3 9 1 2 0 1 81
1 1 1 1 2 1 1 2 3 2 1 1 0 2
1 4 2 2 5 2 4 4 0 1 61 81 2 0"""

DEEPRMSA_DEMANDS: tuple[Demand, ...] = tuple(
    (src, dst, float(weight))
    for src, row in enumerate(_DEEPRMSA_WEIGHTS.splitlines())
    for dst, weight in enumerate(row.split())
    if weight != "0"
)
