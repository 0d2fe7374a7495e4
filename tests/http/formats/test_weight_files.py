"""Weights as a table."""

import pytest
from meshes import assert_close, obj_text

MESH = obj_text([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])


@pytest.fixture
def weigh(server):
    return lambda text: server.multipart("/v1/weights", {"mesh": MESH, "weights": text})


@pytest.mark.parametrize(
    "text",
    [
        "0\n0.5\n1.25\n0\n",
        "0 0.5 1.25 0",
        "0,0.5,1.25,0\n",
        "0\r0,5\r1,25\r0\r",
        "0,00\n0,50\n1,25\n0,00\n",
        "weight\n0,0\n0,5\n1,25\n0,0\n",
        "\ufeffSmile mask 2\r\n\r\nWeight\r\n0%\r\n50%\r\n125 %\r\n0%\r\n",
        "# vertex weights\n0\n0.5\n1.25\n0\n",
        "vertex,weight\n-,-\n2,1.25\n1,0.5\n",
        "2 1.25\n1 0.5\n",
        "Weights\n2,1.25\n1,0.5\n",
        "1 0,5\n2 1,25\n",
        "1;50%\n2;125,0%\n1;0,5\n",
        "Weight,Vertex,note\n0.5,1,lip\n1.25,2,\n,,\n",
        'vertex,jaw\n1,"0,5"\n2,"1,25"\n',
        ",weight\n0,0\n1,0.5\n2,1.25\n3,0\n",
    ],
)
def test_same_weights(weigh, text):
    assert_close(weigh(text).json()["weights"], [0, 0.5, 1.25, 0])


def test_whole_weights_after_indices_are_not_decimals(weigh):
    assert weigh("0,1\n1,1\n2,0\n3,2\n").json()["weights"] == [1, 1, 0, 2]


@pytest.mark.parametrize(
    "text, code, words",
    [
        ("0\n1\n1\n", "count_mismatch", ["3 numbers", "4 vertices"]),
        ("vertex,weight\n", "invalid_file", ["no weight"]),
        ("0\nhalf\n1\n1\n", "invalid_file", ["part weights", "line 2", '"half"']),
        ("0\nNaN\n1\n1\n", "invalid_file", ["line 2"]),
        ("1 0.5\n4 1\n", "out_of_range", ["line 2", "4 vertices"]),
        ("1;0.5\n1;0.6\n", "invalid_file", ["line 2", "second"]),
        ("1 2 3\n4 5 6\n", "invalid_file", ["line 2", "header"]),
    ],
)
def test_bad_tables(weigh, text, code, words):
    reply = weigh(text)
    reply.problem(reply.status, *words, code=code)
