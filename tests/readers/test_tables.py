import pytest

from xrlcore.errors import InputError
from xrlcore.network.readers import read_topology
from xrlcore.network.tables.demands import read_traffic
from xrlcore.network.tables.modulations import read_modulations
from xrlcore.network.tables.routes import read_routes

CLEAN = "source,target,km\nZürich,NA,1050.5\nNA,St. Gallen,600\n"


def links(topology):
    return topology.labels, [(link.a, link.b, link.km) for link in topology.links]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN + "Total,,1650.5\n\n",
        CLEAN.replace(",", " , "),
        "Our network, 2025\n\n" + CLEAN.replace("\n", "\n\n,,\n") + "# the end, really, truly, yes",
        "FROM;TO;Length (km)\nZürich;NA;1050,5\nNA;St. Gallen;600;;\n",
        "sep=;\nSrc;Dst;Distance [KM]\nZürich;NA;1.050,5\nna;St.  Gallen;600 km\n",
        'note,Destination,length_km,Source\n"a\nb",NA,"1,050.5",Zürich\n,St. Gallen,6e2,NA',
        "from,to,length (m)\nZürich,NA,1\xa0050\xa0500\nNA,St. Gallen,600000\n",
    ],
)
def test_an_edge_list_as_people_save_it(save, text, encoding):
    expected = ("Zürich", "NA", "St. Gallen"), [(0, 1, 1050.5), (1, 2, 600)]
    assert links(read_topology(save(text, encoding=encoding))) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\n\nfrom,to,km\nA,B,1\n\nB,C,far", "row 6: 'far' under 'km' is not a number"),
        ("from,to,km\nA,B,12,5", "row 2: it has 4 cells"),
        ('from,to,km\nA,B,"1,050"\nB,C,600', "row 2: '1,050'.*thousands"),
        ("from;to;km\nA;B;600\nB;C;1.050", "row 3: '1.050'.*thousands"),
        ("from;to;km\nA;B;3.600", "row 2: '3.600'.*thousands"),
        ("from,to,km\nA,B,-1", "row 2: the length -1"),
        ("from,to,km\nA,B,inf", "row 2: 'inf'"),
        ("from,to,km\nA,B,1\nC,,1", "row 3: 'to' is empty"),
        ("from,to,length (furlongs)\nA,B,1", "row 1: the unit"),
        ("from,to,km,KM\nA,B,1,2", "row 1: the columns 'km' and 'KM'"),
        ("from,till,km\nA,B,1", "row 1: the header needs a column 'target'"),
        ("from,to,km\n\n", "row 1: there are no rows"),
    ],
)
def test_an_error_names_file_row_and_cause(save, text, cause):
    with pytest.raises(InputError, match=f"input.csv, {cause}"):
        read_topology(save(text))


def test_a_workbook_as_topologybench_writes_it(save):
    nodes = [(3, 0, 11, "C"), (1, 0, 10, "A"), (2, 1, 10, "B")]
    book = {
        "Nodes_X": [("Node_ID", "Latitude", "Longitude", "Location Name"), *nodes],
        "Edges_X": [
            ("Links",),
            (),
            ("Edge_ID", "Source", "Destination", "Computed Length (km)"),
            (1, 1.0, 2, 150.125),
            (2, "3", "a", None),
        ],
    }
    topology = read_topology(save(book))
    assert links(topology) == (("C", "A", "B"), [(1, 2, 150.125), (0, 1, pytest.approx(111.195))])
    book["Edges_X"].append((3, 1, 9, 5))
    with pytest.raises(InputError, match="sheet 'Edges_X', row 6: '9' is not among the nodes"):
        read_topology(save(book))


def test_a_workbooks_numbers_beside_numbers_typed_as_text(save):
    rows = [("from", "to", "km"), ("A", "B", 1.125), ("B", "C", "12,5")]
    assert read_topology(save({"Links": rows})).total_km == 13.625


def test_utf_8_is_never_taken_for_another_encoding(save):
    labels = ("范惑腑阂" * 3, "Ã→é")
    assert read_topology(save("from,to,km\n{},{},1".format(*labels))).labels == labels


def test_a_lone_quote_in_a_name_of_a_long_file(save):
    text = 'from,to,km\nRack "1,B,5\n' + "B,Some other site,7\n" * 8000
    assert read_topology(save(text)).labels[0] == 'Rack "1'


def test_names_that_look_alike_are_noted(save):
    notes = read_topology(save("from,to,km\nZürich,A,1\nZurich,B,1")).notes
    assert "Zürich, Zurich" in notes[-1]


def test_numbered_nodes_keep_their_order(save):
    assert read_topology(save("from,to,km\n10,2,1\n1,10,1")).labels == ("1", "2", "10")


@pytest.fixture
def abc(save):
    return read_topology(save("from,to,km\nA,B,1\nB,C,1\nA,C,1", "abc.csv"))


@pytest.mark.parametrize(
    "content",
    [
        "0,1.5,2\n3,0,0\n0,4,0",
        "Traffic in 2025\n0 1.5 2\n3  0  0\n\n0 4 0\n",
        "A;B;C\n-;1,5;2\n3;-;\n;4;-",
        ",A,B,C,Total\nA,0,1.5,2,3.5\nB,3,0,0,3\nC,0,4,0,4\nTotal,3,5.5,2,10.5",
        "A,0,1.5,2\nB,3,0,0\nC,0,4,7",
        "Peak hour,,,\nfrom/to,c,B,A,\nB,0,,3,\nA,2,1.5,,\nC,,4,,",
        "  A B C\nA 0 1.5 2\nB 3 0 0\nC 0 4 0",
        "Src,Dst,Demand (Gb/s)\nA,B,1\nA,C,2\nB,A,3\nC,B,4\na,b,0.5\nC,A,0",
        {"Traffic": [(), (None, None, *"ABC"), *[(None, "A", 0, 1.5, 2), (None, "B", 3)],
                     (None, "C", 0, 4)]},
    ],
)  # fmt: skip
def test_matrices_and_demand_lists(save, abc, content):
    assert read_traffic(save(content), abc) == ((0, 1, 1.5), (0, 2, 2), (1, 0, 3), (2, 1, 4))


def test_a_matrix_headed_by_numeric_ids_may_cover_some_nodes(save):
    ring = read_topology(save("from,to,km\n1,2,1\n2,3,1\n3,4,1", "ring.csv"))
    text = ",4,1,2\n4,0,7,0\n1,0,0,0\n2,0,0,0"  # four rows and columns, like a bare matrix
    assert read_traffic(save(text), ring) == ((3, 0, 7),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n1,0", "2 rows and 2 columns, but the topology has 3"),
        ("0,1,1,1\n1,0,1,1\n1,1,0,1\n1,1,1,0", "4 rows and 4 columns"),
        ("0,1,1\n1,0\n1,1,0", "row 2: it has 2 weights"),
        ("0,1,1\n1,0,-2\n1,1,0", "row 2: '-2'"),
        ("0,1,1\n1,0,1\n1,one,0", "row 3: 'one' is not a number"),
        (",A,B,D\nA,0,1,1\nB,1,0,1\nC,1,1,0", "row 1: Unknown node 'D'"),
        ("0,0,0\n0,5,0\n0,0,0", "no demand"),
        ("from,to,amount\nA,B,3", "needs a column 'weight'"),
    ],
)
def test_bad_traffic(save, abc, text, cause):
    with pytest.raises(InputError, match=cause):
        read_traffic(save(text), abc)


def test_modulation_tables(save):
    table = read_modulations(save("Format;Bits per symbol;Reach [km]\nA;2,5;800\nB;1;unlimited"))
    assert [(m.name, m.bits, m.reach_km) for m in table] == [("A", 2.5, 800), ("B", 1, None)]
    with pytest.raises(InputError, match=r"row 2: Bad value 0\.0 for 'bits'"):
        read_modulations(save("name,bits,reach\nA,0,800"))


def test_route_lists(save, abc):
    assert read_routes(save("route,nodes\n2,A-B\n1,A|C|B"), abc) == ((0, 2, 1), (0, 1))
    assert read_routes(save("Route\nA|B\nA → C → B"), abc) == ((0, 1), (0, 2, 1))
    with pytest.raises(InputError, match="row 3: Unknown node 'D'"):
        read_routes(save("nodes\nA|B\nA|D"), abc)
