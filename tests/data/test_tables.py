import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genexp.data import folder
from genexp.errors import UserError

FILES = ["images/001.png", "images/002.png", "images/010.png", "images/011.png"]
EXPECTED = dict(
    zip(FILES, [("red", "blue"), ("red", "aqua"), ("grey", "aqua"), ("grey", "blue")], strict=True)
)


@pytest.fixture
def read(draw, tmp_path):
    def with_table(text, files=FILES, **options):
        (tmp_path / "tags.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder(draw(*files), labels=tmp_path / "tags.csv", **options)

    return with_table


@pytest.mark.parametrize(
    "text",
    [
        "7,pink hair red eyes\n10,grey hair aqua eyes\n"
        "2,red hair aqua eyes\n1,red hair blue eyes\n11,blue eyes grey hair",
        "file,hair,eyes\n011.png,grey,blue\n010.png,grey,aqua\n002.png,red,aqua\n001.png,red,blue\n",
        "\ufeffsep=;\r\nFaces\r\nID;Hair ;EYES;\r\n;;;\r\n"
        " 11 ;grey;blue\r\n10;Grey;aqua\r\n\r\n2;red;AQUA\r\n1.0;red;blue",
        "hair\tpath\teyes\nred\tD:\\x\\images\\001.PNG\tblue\nred\t002\taqua\n"
        "grey\t./images/010.png\taqua\ngrey\t011.jpg\tblue",
        ",id,hair,eyes,remark\n1,11,grey,blue,\n2,10,grey,aqua,\n10,2,red,aqua,odd\n11,1,red,blue,",
        'file, hair, eyes\r"001.png", "red", blue\r002.png,red,aqua\r'
        "file,hair,eyes\r010.png,grey,aqua\r011.png,grey,blue",
    ],
    ids=["course", "plain", "excel", "paths", "pandas index", "joined"],
)
def test_rows_are_matched_by_name(read, labels, text):
    data = read(text)
    assert list(data.spec["label"].vocabularies) == ["hair", "eyes"]
    assert labels(data) == EXPECTED


def test_what_does_not_match_is_reported(read, labels):
    data = read("file,kind\n1,cat\n2,#N/A\n10,cat\n10,dog\n99.png,cat\n1,cat")
    assert labels(data) == {FILES[0]: ("cat",)}
    assert {entry["name"]: entry["reason"] for entry in data.skipped} == {
        FILES[1]: "its row in tags.csv has no kind",
        FILES[2]: "its rows in tags.csv disagree",
        FILES[3]: "it has no row in tags.csv",
    }
    assert "99.png" in data.notes[-1]


def test_a_name_never_fits_a_file_in_another_folder(read, labels):
    data = read("b/1.png,x\n1.png,y\nc/2.png,z\n3,w", ["a/1.png", "b/1.png", "a/2.png", "a/3.png"])
    assert labels(data) == {"b/1.png": ("x",), "a/3.png": ("w",)}
    assert "several files" in data.notes[-1]


def test_a_shared_inner_folder_does_not_make_a_name_fit(read, labels):
    data = read("cats/raw/1.png,x\ncats/raw/2.png,y", ["dogs/raw/1.png", "cats/raw/2.png"])
    assert labels(data) == {"cats/raw/2.png": ("y",)}


@pytest.mark.parametrize("above", ["", "D:/sets/"])
def test_the_row_with_more_of_a_files_path_labels_it(read, labels, above):
    data = read(f"{above}others/raw/1.png,x\n{above}pictures/raw/1.png,y", ["raw/1.png"])
    assert labels(data) == {"raw/1.png": ("y",)}


def test_names_match_across_unicode_forms_and_labels_stay_text(read, labels):
    data = read("café,NA\n照片,007\nc,None", ["cafe\u0301.png", "照片.png", "c.png"])
    assert labels(data) == {"cafe\u0301.png": ("NA",), "照片.png": ("007",), "c.png": ("None",)}


def test_row_numbers_do_not_pass_for_names_though_they_fit_more_files(read, labels):
    data = read(",id,kind\n0,90,x\n1,91,x\n2,0,y\n3,92,x\n4,93,y", [f"{i}.png" for i in range(5)])
    assert labels(data) == {"0.png": ("y",)}


def test_a_table_may_lie_in_the_zip(read, labels, tmp_path):
    read("1,cat\n2,dog")
    archive = Path(shutil.make_archive(tmp_path.with_suffix(".copy"), "zip", tmp_path))
    assert list(labels(folder(archive, labels=archive / "tags.csv")).values()) == [("cat",), ("dog",)]


def test_attributes_can_be_chosen(read):
    text = "1,red hair blue eyes\n2,red hair aqua eyes"
    assert read(text, attributes=["eyes"]).spec["label"].vocabularies == {"eyes": ("aqua", "blue")}
    with pytest.raises(UserError, match="Did you mean 'eyes'"):
        read(text, attributes=["eye"])


def test_vocabularies_come_from_the_training_split(read):
    data = read("a,x\nb,y\nc,z", ["train/a.png", "train/b.png", "test/c.png"])
    assert data.spec["label"].vocabularies == {"label": ("x", "y")}
    assert [entry["name"] for entry in data.skipped] == ["test/c.png"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat\ndog\ncat\ndog", "No row of"),
        ("1,\n2,", "no labels"),
        ("1,café".encode("cp1252"), "CSV UTF-8"),
        ("1,2,x\n2,10,x\n10,11,y\n11,1,y", "Columns 1 and 2"),
    ],
)
def test_an_unusable_table_is_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


RECORDS = [{"file_name": name, "hair": hair, "eyes": eyes} for name, (hair, eyes) in EXPECTED.items()]


def workbook(frame, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["About these faces"]]).to_excel(book, sheet_name="Read me")
        frame.assign(file_name=[1, 2, 10, 11]).to_excel(book, index=False, startrow=2, startcol=1)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xlsx", workbook),
        ("a.parquet", lambda frame, path: frame.set_index("file_name").to_parquet(path)),
        ("a.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
        ("a.json", lambda frame, path: frame.to_json(path, orient="records")),
        ("a.json", lambda frame, path: frame.set_index("file_name").to_json(path, orient="index")),
        ("a.txt", lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16", index=False)),
    ],
)
def test_every_format_gives_the_same_labels(draw, labels, tmp_path, name, write):
    write(pd.DataFrame(RECORDS), tmp_path / name)
    data = folder(draw(*FILES), labels=tmp_path / name)
    assert (list(data.spec["label"].vocabularies), labels(data)) == (["hair", "eyes"], EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "words"), [("gbk", ("女", "猫")), ("cp932", ("犬", "猫")), ("cp1252", ("café", "thé"))]
)
def test_a_code_page_is_refused_until_it_is_named(read, encoding, words):
    text = f"1,{words[0]}\n2,{words[1]}"
    with pytest.raises(UserError, match=r"data\.encoding="):
        read(text.encode(encoding))
    for data in (read(text.encode(encoding), encoding=encoding), read(text)):
        assert set(data.spec["label"].vocabularies["label"]) == set(words)


@pytest.mark.parametrize(
    ("head", "row", "first"),
    [
        ('"hair" "eyes"', '"{1}" "{2}" "{3}"', "hair"),
        ("11\n5_o_Clock_Shadow eyes ", "{1}  {2}  {3}", "5_o_clock_shadow"),
        ("file\thair\teyes", "{0}\t{1}\t{2}\t{3}", "hair"),
        ("file,hair,eyes", "{1},{2},{3},remark {0}", "hair"),
    ],
    ids=["R", "CelebA", "R with row numbers", "a last column without a heading"],
)
def test_a_header_that_is_a_cell_short(read, labels, head, row, first):
    rows = [row.format(i + 100, *record.values()) for i, record in enumerate(RECORDS)]
    assert labels(read("\n".join([head, *rows]), attributes=[first, "eyes"])) == EXPECTED


def test_a_continuous_column_is_binned(read, labels):
    files, ages = [f"{i}.png" for i in range(100)], np.random.default_rng(0).permutation(100) / 4 + 18
    text = "file;age\n" + "".join(f"{i};{age}\n".replace(".", ",") for i, age in enumerate(ages))
    data = read(text, files)
    assert (data.spec["label"].class_counts, data.count("val")) == ((5,), 10)
    for name, (word,) in labels(data).items():
        low, high = map(float, word.split(".."))
        assert low <= ages[int(name[:-4])] < high + (high == ages.max())
    assert read(text, files, bins=2).spec["label"].class_counts == (2,)
    with pytest.raises(UserError, match="no column of classes"):
        read("".join(f"{i},a photo of thing{i}\n" for i in range(100)), files)


@pytest.mark.parametrize(("between", "count"), [("\t", ":12"), (";", ""), ("|", "")])
def test_a_list_of_tags_needs_its_attributes_named(read, labels, between, count):
    def tags(i):
        return [
            f"{('red', 'blue')[i % 2]} hair",
            *["long hair"] * (i % 3 == 0),
            *["hat"] * (i % 5 == 0),
            "rain",
        ]

    files = [f"{i}.png" for i in range(30)]
    text = "".join(f"{i},{between.join(tag + count for tag in tags(i))}\n" for i in range(30))
    with pytest.raises(UserError, match=r"lists of tags.*data\.attributes=\['hair'"):
        read(text, files)
    found = labels(read(text, files, attributes=["hair", "hat"]))
    assert found == {f"{i}.png": (("red", "blue")[i % 2], "no" if i % 5 else "yes") for i in range(30)}


@pytest.mark.parametrize("cell", ["note " * 2000, "note," * 2000])
def test_one_long_cell_costs_only_its_own_memory(tmp_path, cell):
    np.save(tmp_path / "x.npy", np.arange(6000.0).reshape(-1, 2))
    (tmp_path / "a.csv").write_text(
        "".join(f"{i},e{i % 3},{cell if i == 5 else i % 7}\n" for i in range(3000))
    )
    tracemalloc.start()
    folder(tmp_path / "x.npy", labels=tmp_path / "a.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * len(cell) / 3
