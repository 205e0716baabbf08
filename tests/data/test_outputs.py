"""What genexp writes never becomes its data."""

import pytest

from genexp.data.io.listing import list_files
from genexp.data.io.outputs import mark_as_output


def listed(path):
    return [file.name for file in list_files(path, "picture").files]


@pytest.mark.parametrize("out", ["", "cats", "samples", "new/samples"])
def test_only_genexps_files_are_left_out(draw, out):
    root = draw("1.png", "cats/2.png")
    for name in ("a.png", "deep/b.png"):
        with mark_as_output(root / out):
            draw(f"./{out}/{name}")
    assert listed(root) == ["1.png", "cats/2.png"]
    assert "Ignored 2 of the files" in list_files(root, "picture").notes[0]

    draw(f"./{out}/mine.png")
    draw(f"./{out}/a.png", size=(9, 9))
    assert len(listed(root)) == 4


def test_a_killed_command_leaves_no_file_unmarked(draw):
    root = draw("1.png")
    mark_as_output(root)
    draw("a.png")
    assert listed(root) == ["1.png"]
    with mark_as_output(root):
        draw("b.png")
    assert listed(root) == ["1.png"]


def test_a_folder_of_output_is_read_if_it_is_named(draw, tmp_path):
    with mark_as_output(tmp_path / "pictures"):
        root = draw("a.png")
    with mark_as_output(root / "translated"):
        draw("translated/a.png")
    assert listed(root) == ["a.png"]


def test_only_a_folder_inside_the_runs_data_holds_its_list_which_then_moves_with_it(draw, tmp_path):
    root = draw("1.png")
    with mark_as_output(root / "inside", [root]), mark_as_output(tmp_path / "outside", [root]):
        draw("inside/a.png")
    assert list((tmp_path / "outside").iterdir()) == []
    assert listed(root.rename(tmp_path / "moved")) == ["1.png"]
