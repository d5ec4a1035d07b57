import os

import numpy as np
import pytest

from tests.stories import draw, needs_images
from untaught import InputError
from untaught.tables.formats import folder as folders
from untaught.tables.formats.pictures import opened, read_picture
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table


def test_text_files_by_name_with_those_of_inner_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MOST_TEXT_BYTES", 1000)
    files = {
        "b.txt": b"Second",
        "a/1.md": "Zoë first".encode("utf-16"),
        "a/empty.txt": b"",
        "binary.txt": bytes(range(256)),
        "book.txt": b"long " * 300,
        "notes.pdf": b"%PDF",
        ".hidden/c.txt": b"no",
        "out/summary.json": b"{}",
        "out/report.html": b"<p>ours</p>",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "loop").symlink_to(tmp_path)
    table = read_table(tmp_path)
    assert table.cells.to_dict(as_series=False) == {"file": ["a/1.md", "b.txt"]}
    assert table.column("text").values.to_list() == ["Zoë first", "Second"]
    assert table.notes[0] == "Skipped 3 files, as unreadable or empty: empty.txt, binary.txt and pipe.txt."
    assert table.notes[1].startswith("Refused 1 file")
    assert table.notes[1].endswith("book.txt.")
    assert table.notes[2] == "Left out 2 files of other kinds: loop and notes.pdf."


def test_mistakes_about_a_folder(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no pictures or text files"):
        read_table(tmp_path)
    (tmp_path / "a.txt").write_text("text")
    for options, message in (
        (ReadOptions(ignore=("text",)), "the one column to use"),
        (ReadOptions(use=("txt",)), 'Did you mean "text"'),
        (ReadOptions(encoding="klingon"), "no encoding"),
    ):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path, options)
    (tmp_path / "a.png").touch()
    monkeypatch.setattr("untaught.core.extras.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'^[^\n]*pip install "\.\[images\]"[^\n]*$'):
        read_table(tmp_path)


@needs_images
def test_unreadable_pictures_are_skipped_and_oversized_ones_refused(tmp_path):
    from PIL import Image

    draw(0, 0, 300).save(tmp_path / "good.JPG")
    whole = (tmp_path / "good.JPG").read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "words.png").write_text("not a picture")
    Image.new("1", (9500, 9500)).save(tmp_path / "huge.png")
    table = read_table(tmp_path)
    assert table.cells["file"].to_list() == ["good.JPG"]
    assert table.notes == (
        "Skipped 2 files, as unreadable or empty: cut.jpg and words.png.",
        "Refused 1 file, as over 80 megapixels: huge.png.",
    )


@needs_images
def test_pictures_come_upright_on_white_and_without_metadata(tmp_path):
    from PIL import Image

    def through(picture, name, **settings):
        picture.save(tmp_path / name, **settings)
        return opened(read_picture(tmp_path / name))

    upright, exif = draw(1, 0), Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    read = through(upright.transpose(Image.Transpose.ROTATE_90), "turned.png", exif=exif)
    assert np.array_equal(read, upright)
    assert not read.getexif()
    assert np.all(np.asarray(through(Image.new("RGBA", (9, 9)), "clear.png")) == 255)
    ramp = np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert np.array_equal(np.asarray(through(Image.fromarray(ramp * 257), "deep.png"))[..., 0], ramp)
    assert through(Image.new("CMYK", (900, 400)), "wide.jpg").size == (224, 224)
