from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

from tests.stories import needs_text, stories
from untaught import InputError, TableEncoder, explore
from untaught.features import pretrained
from untaught.features.pretrained import Pretrained
from untaught.features.sentences import TEXT, embed_texts

pytestmark = needs_text


@pytest.fixture
def folder(tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("not a model")
    return tmp_path


@pytest.fixture
def hub(monkeypatch, folder):
    """A hub that has every model, and an empty cache. Nothing leaves the process."""
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda _: SimpleNamespace(size=23e6))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: folder / "model.onnx")
    monkeypatch.setattr(pretrained, "_paths_by_digest", {})
    return monkeypatch


def test_a_download_is_announced(hub, caplog):
    assert TEXT.choose(None).name == TEXT.default
    assert caplog.messages == [f"Downloading the text model {TEXT.default} (23 MB). This happens once."]


@pytest.mark.parametrize("step", ["get_hf_file_metadata", "hf_hub_download"])
def test_a_failed_download_gets_one_line_with_the_way_out(hub, step):
    def fail(*_, **__):
        raise ConnectionError("first line\nsecond line")

    hub.setattr(f"huggingface_hub.{step}", fail)
    with pytest.raises(InputError, match=r'^Could not download[^\n]*text_model="FOLDER", or pass text="words"\.$'):
        TEXT.choose(None)


def test_only_the_default_is_pinned(hub, folder):
    asked = []
    hub.setattr("huggingface_hub.hf_hub_download", lambda *_, revision: asked.append(revision) or folder / "model.onnx")
    TEXT.choose(None)
    TEXT.choose("someone/else")
    assert asked == [TEXT.revision, TEXT.revision, None, None]


def test_a_new_fit_fetches_the_quantised_weights_and_an_old_model_its_own(hub, folder):
    def download(name, file, revision):
        (path := folder / Path(file).name).write_text(file)
        return path

    hub.setattr("huggingface_hub.hf_hub_download", download)
    old = Pretrained(TEXT.default, sha256(b"onnx/model.onnx").hexdigest())
    assert TEXT.paths(old)[-1].name == "model.onnx"
    assert not (folder / "model_quantized.onnx").exists()
    new = TEXT.choose(None)
    pretrained._paths_by_digest.clear()
    assert TEXT.paths(new)[-1].name == "model_quantized.onnx"
    assert TEXT.paths(TEXT.choose("someone/else"))[-1].name == "model.onnx"


def test_a_folder_gives_its_quantised_weights_if_it_has_no_others(hub, folder):
    (folder / "model_quantized.onnx").write_text("smaller")
    assert TEXT.paths(TEXT.choose(folder))[-1].name == "model.onnx"
    (folder / "model.onnx").unlink()
    assert TEXT.paths(TEXT.choose(folder))[-1].name == "model_quantized.onnx"


def test_offline_short_texts_get_word_counts_unless_a_model_was_asked_for(hub):
    def offline(*_):
        raise ConnectionError

    hub.setattr("huggingface_hub.get_hf_file_metadata", offline)
    frame = pl.DataFrame({"story": stories(length=12)[0]})
    said = " ".join(str(explore(frame)).split())
    assert "compared by word counts" in said
    assert "could not be downloaded" in said
    for options in ({"text": "model"}, {"text_model": TEXT.default}):
        with pytest.raises(InputError, match="Could not download"):
            TableEncoder(**options).fit(frame)


def test_a_model_from_a_folder_is_known_by_its_digest_and_not_its_path(hub, folder):
    model = TEXT.choose(folder)
    assert model.name == ""
    pretrained._paths_by_digest.clear()
    with pytest.raises(InputError, match="Set UNTAUGHT_TEXT_MODEL"):
        TEXT.paths(model)
    hub.setenv("UNTAUGHT_TEXT_MODEL", str(folder))
    assert TEXT.paths(model)[-1] == folder / "model.onnx"
    with pytest.raises(InputError, match="that same model"):
        TEXT.paths(Pretrained("", "another digest"))


def test_a_saved_model_cannot_ask_for_another_download(hub, caplog):
    with pytest.raises(InputError, match="someone/else"):
        TEXT.paths(Pretrained("someone/else", "0"))
    assert not caplog.messages


def test_files_that_are_no_model(folder):
    with pytest.raises(InputError, match="cannot be used"):
        embed_texts(TEXT.choose(folder), ("text",))
    (folder / "model.onnx").unlink()
    with pytest.raises(InputError, match=r"has no model\.onnx"):
        TEXT.choose(folder)
    with pytest.raises(InputError, match="There is no folder"):
        TEXT.choose(folder / "absent")
