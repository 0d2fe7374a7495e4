"""Takes as files. tests/unit/take.c covers the layouts; this follows them through /v1/animate."""

import numpy as np
import pytest
from meshes import TRIANGLE, assert_close

# Each vertex is a landmark, so the frames come back as they were sent.
FRAMES = [[[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 0, 0.5], [1.25, 0, 0], [0, 1, -0.25]]]
FILES = {
    "TRC": "PathFileType\t4\t(X/Y/Z)\ta.trc\r\nDataRate\tCameraRate\tNumFrames\r\n50\t50\t2\r\n"
    "Frame#\tTime\tc\t\t\ta\t\t\tb\t\t\r\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\tX3\tY3\tZ3\r\n\r\n"
    "1\t0\t0\t1\t0\t0\t0\t0\t1\t0\t0\r\n2\t0.02\t0\t1\t-0.25\t0\t0\t0.5\t1.25\t0\t0\r\n",
    "a row for each frame": "Smile;;\ntime;b.x;b.y;b.z;a.x;a.y;a.z;c.x;c.y;c.z\n"
    "0;1;0;0;0;0;0;0;1;0\n0,02;1,25;0;0;0;0;0,5;0;1;-0,25\n",
    "a row for each marker": "frame,time,name,x,y,z\n1,0,b,1,0,0\n2,0.02,b,1.25,0,0\n1,0,a,0,0,0\n2,0.02,a,0,0,0.5\n"
    "1,0,c,0,1,0\n2,0.02,c,0,1,-0.25\n",
    "no header": "1 0 0 0 0 1 0 0 0 1 0\n2 0.02 0 0 0.5 1.25 0 0 0 1 -0.25\n",
}


@pytest.fixture
def animate(server):
    def run(frames, landmarks="a 0\nb 1\nc 2\n"):
        parts = {"mesh": TRIANGLE, "landmarks": landmarks, "frames": frames, "kernel": "gaussian", "format": "mdd"}
        return server.multipart("/v1/animate", parts)

    return run


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_positions_and_rate(animate, text):
    numbers = np.frombuffer(animate(text).ok().body, ">f4", offset=8)
    assert_close(numbers[:2], [0, 0.02])
    assert_close(numbers[2:].reshape(2, 3, 3), FRAMES)


def test_unplaced_landmark_drops_out_with_its_marker(animate):
    numbers = np.frombuffer(animate(FILES["no header"], "a 0\nb NaN\nc 2\n").ok().body, ">f4", offset=16)
    assert_close(numbers.reshape(2, 3, 3)[:, ::2], np.array(FRAMES)[:, ::2])


def test_errors_name_the_part_and_line(animate):
    animate(FILES["TRC"].replace("1.25", "1.2.5")).problem(400, "part frames", "line 8", "1.2.5", code="invalid_file")


@pytest.mark.parametrize("in_take, in_landmarks", [("\u00e8", "e\u0300"), ("e\u0300", "\u00e8")])
def test_names_pair_however_an_accent_is_spelt(animate, in_take, in_landmarks):
    take = FILES["a row for each frame"].replace("b.", f"l{in_take}vre.")
    numbers = np.frombuffer(animate(take, f"a 0\nl{in_landmarks}vre 1\nc 2\n").ok().body, ">f4", offset=16)
    assert_close(numbers.reshape(2, 3, 3), FRAMES)


SQUARE = np.array([[2, 1, 0], [3, 1, 0], [3, 2, 0], [2, 2, 0]])


def play(server, frames, **fields):
    """The times, and where the square's corners are at each."""
    mesh = {"vertices": SQUARE, "faces": [[0, 1, 2, 3]]}
    request = {"landmarks": [0, 1, 2, 3], "kernel": "gaussian", "format": "mdd", **fields}
    body = server.multipart("/v1/animate", {"mesh": mesh, "frames": frames, "request": request}).ok().body
    count = int.from_bytes(body[:4], "big")
    numbers = np.frombuffer(body, ">f4", offset=8)
    return numbers[:count], numbers[count:].reshape(count, 4, 3)


def test_dropped_frames_keep_the_clock_and_are_bridged(server):
    rising = SQUARE + np.arange(60)[:, None, None] * [0, 0, 0.01]
    rows = [[f, round(f / 60, 3), *rising[f].ravel()] for f in range(60) if not 20 <= f < 26]
    times, corners = play(server, "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert_close(times, np.arange(60) / 60, 1e-6)
    assert_close(corners, rising, 1e-5)


@pytest.mark.parametrize("lost", [(2, 1), (0, 3), (2, slice(None))], ids=["a marker", "at rest", "a frame"])
@pytest.mark.parametrize("offset", [[100, 1600, 300], [-2.5, -1.5, 0.4]], ids=["in the room", "about the head"])
def test_a_marker_written_as_zeros_is_a_gap(server, lost, offset):
    rising = SQUARE + np.arange(5)[:, None, None] * [0, 0, 0.1]
    take = rising + offset
    take[lost] = 0
    assert_close(play(server, take, rest=0)[1], rising, 1e-3)
    assert_close(play(server, take, rest=SQUARE + offset)[1], rising, 1e-3)


def test_a_marker_that_rests_at_the_origin_stays_there(server):
    moves = np.zeros((3, 4, 3))
    moves[1, 0, 2] = moves[2, 2, 2] = 0.5
    assert_close(play(server, SQUARE - SQUARE[0] + moves, rest=0)[1], SQUARE + moves, 1e-5)


def test_a_marker_may_pass_through_the_origin(server):
    take = SQUARE - SQUARE[0] + np.arange(4)[:, None, None] * [0.5, 0, 0]
    assert_close(play(server, take)[1], take, 1e-5)


@pytest.mark.parametrize(
    "scale, align", [(1, "none"), (1000, "none"), (0.01, "none"), (1000, "rigid"), (0.01, "rigid")]
)
def test_a_take_in_its_own_space_starts_from_its_first_frame(server, scale, align):
    smile = np.array([SQUARE] * 3, float)
    smile[:, 0, 2] = 0, 0.1, 0.2
    take = (smile + [0, 160, 30]) * scale
    corners = play(server, take, align=align)[1]
    assert_close(corners, smile if align == "none" else play(server, take, align=align, rest=0)[1], 1e-4)
    assert_close(corners[0], SQUARE, 1e-4)
