"""A run refuses data that has changed, and says how."""

from types import SimpleNamespace

import pytest

from genexp.data.changes import summarise
from genexp.errors import UserError
from genexp.runs.build import build_data
from genexp.runs.records import Provenance
from genexp.runs.trained_data import require_same_data

pytestmark = pytest.mark.usefixtures("own_cache")


def trained_on(source, **keys):
    """A function that builds the data again, with other keys, and checks it as `resume` would."""
    config = {"data": {"_target_": f"genexp.data.{source}", **keys}}
    data = build_data(config)
    provenance = Provenance(fingerprint=data.fingerprint, data=summarise(data))
    checkpoint = SimpleNamespace(config=config, provenance=provenance, spec=data.spec.to_dict())

    def check(**changed):
        now = {"data": config["data"] | changed}
        require_same_data(build_data(now), now, checkpoint, "Put it back.")

    return check


def test_the_refusal_names_the_files(draw, tmp_path, own_cache):
    root, table = draw("1.png", "2.png", "3.png", "4.png"), tmp_path / "tags.csv"
    table.write_text("1,cat\n2,dog\n3,cat\n4,dog\n5,dog\n6,dog")
    check = trained_on("folder", path=root, labels=table)
    check()
    draw("2.png", "5.png", "6.png")
    (root / "1.png").unlink()
    table.write_text("2,dog\n3,cat\n4,cat\n5,dog\n6,dog")
    with pytest.raises(UserError) as error:
        check()
    assert [line.strip() for line in str(error.value).splitlines()[1:5]] == [
        "2 added: 5.png, 6.png",
        "1 removed or skipped: 1.png",
        "1 altered: 2.png",
        "1 with other labels: 4.png",
    ]
    next(own_cache.rglob("*.json.gz")).unlink()
    with pytest.raises(UserError, match="4 train, 0 val, 0 test then, 5 train"):
        check()


def test_the_refusal_names_the_setting(draw):
    with pytest.raises(UserError, match=r"data\.size: 8 then, 4 now"):
        trained_on("folder", path=draw("1.png"), size=8)(size=4)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("format_version", [1, None])
def test_a_run_cannot_be_turned_round(draw, swap, format_version):
    check = trained_on("paired", path=draw("A/1.png", "B/1.png"), swap=swap, read_as_format=format_version)
    check()
    with pytest.raises(UserError, match=f"data.swap: {swap} then"):
        check(swap=not swap)
