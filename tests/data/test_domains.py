import numpy as np
import pytest
from PIL import Image

from genexp.data import paired, unpaired
from genexp.errors import UserError


def shades(data, field):
    return data.table_of(field).arrays[field][:, 0, 0, 0].tolist()


@pytest.mark.parametrize("route", ["{side}{domain}", "{side}/{domain}", "wrap/{domain}/{side}"])
def test_one_folder_holds_both_domains_and_their_test_sets(draw, names, route):
    for domain, shade in (("A", 10), ("B", 20)):
        root = draw(
            *(f"{route.format(side=side, domain=domain)}/0.png" for side in ("train", "test")), colour=shade
        )
    data = unpaired(root)
    assert (shades(data, "a"), shades(data, "b")) == ([10, 10], [20, 20])
    assert names(data, "test", table=1) == {f"{route.format(side='test', domain='B')}/0.png"}
    assert paired(root).count("test") == 1


def test_any_two_folders_are_domains_with_their_own_channels(draw):
    draw("horses/0.png", "horses/1.png", colour=10)
    root = draw("zebras/0.png", colour=(20, 0, 0))
    for data in (unpaired(root), unpaired(a=root / "horses", b=root / "zebras")):
        assert (shades(data, "a"), shades(data, "b")) == ([10, 10], [20])
        assert (data.spec["a"].shape, data.spec["b"].shape) == ((1, 8, 8), (3, 8, 8))
    with pytest.raises(UserError, match=r"data\.a and data\.b"):
        unpaired(root / "horses")
    with pytest.raises(UserError, match="either"):
        unpaired(a=root)


def test_halves_of_a_picture_do_not_bleed(tmp_path):
    Image.fromarray(np.repeat(np.array([[0, 255]] * 40, np.uint8), 40, axis=1)).save(tmp_path / "0.png")
    data = paired(tmp_path, size=6)
    arrays = data.tables[0].arrays
    assert any("cut in two" in note for note in data.notes)
    assert (arrays["a"] == 0).all()
    assert (arrays["b"] == 255).all()
    assert shades(paired(tmp_path, swap=True), "a") == [255]


def test_square_pictures_are_not_taken_for_pairs(draw):
    with pytest.raises(UserError, match="side by side"):
        paired(draw("0.png"))


def test_pairs_are_matched_by_name(draw):
    for i in (1, 2, 3, 10):
        draw(f"photos/img{i}.png", colour=i)
    for i in (0, 2, 3, 10):
        root = draw(f"masks/IMG{i}_mask.bmp", colour=100 + i)
    (root / "masks/IMG3_mask.bmp").write_text("damaged")
    data = paired(a=root / "photos", b=root / "masks")
    assert (shades(data, "a"), shades(data, "b")) == ([2, 10], [102, 110])
    assert {entry["name"] for entry in data.skipped} == {
        "photos/img1.png",
        "masks/IMG0_mask.bmp",
        "masks/IMG3_mask.bmp",
    }
