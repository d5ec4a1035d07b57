"""Finding a pretrained model's files: in a folder, in the Hugging Face cache, or by one announced download."""

import hashlib
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from untaught.core.errors import InputError, OptionError, require_choice
from untaught.core.extras import require_extra
from untaught.core.messages import Message, option
from untaught.core.wording import clipped

TEXT_ROUTES = ("auto", "words", "model")

_log = logging.getLogger("untaught")
_paths_by_digest: dict[str, Sequence[Path]] = {}


@dataclass(frozen=True)
class MediaOptions:
    """How texts and pictures are read. A model is a name on Hugging Face, or a folder."""

    text: str = "auto"
    text_model: str | os.PathLike[str] | None = None
    image_model: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        require_choice(option("text"), self.text, TEXT_ROUTES)
        if self.text == "words" and self.text_model:
            raise OptionError("{text:words} uses no model, but {text_model} names one. Drop one of the two options.")


NO_MEDIA_OPTIONS = MediaOptions()


class DownloadError(OptionError):
    """A model that is not in the cache could not be fetched."""


@dataclass(frozen=True)
class Pretrained:
    """Which model made a column's coordinates. One from a folder has no `name`, as a saved model holds no path."""

    name: str
    digest: str
    is_quantised: bool = False

    @property
    def title(self) -> str:
        return self.name or "from a folder"


@dataclass(frozen=True)
class ModelKind:
    """The models of one extra: the files that make one up, and the default."""

    extra: str
    noun: str  # as in text_model and UNTAUGHT_TEXT_MODEL
    default: str
    revision: str  # the default's commit, as a saved model demands the very weights that it was fitted with
    files: tuple[str, ...]  # the weights come last
    quantised: str = ""  # the default's weights in 8 bits, which a new fit takes
    or_else: str = ""  # how to go on with no model

    @property
    def variable(self) -> str:
        return f"UNTAUGHT_{self.noun.upper()}_MODEL"

    def is_named(self, given: str | os.PathLike[str] | None) -> bool:
        """Whether the user asked for a certain model, here or in the environment."""
        return bool(given or os.getenv(self.variable))

    def choose(self, given: str | os.PathLike[str] | None) -> Pretrained:
        """The model for a new fit: the name or folder `given`, or else the environment's, or else the default."""
        source = Path(given or os.getenv(self.variable) or self.default).as_posix()
        if (folder := Path(source).expanduser()).is_dir():
            is_quantised = _found(folder, self.quantised).is_file() and not _found(folder, self.files[-1]).is_file()
            return Pretrained("", self._fetch(source, is_quantised), is_quantised)
        is_quantised = bool(self.quantised) and source == self.default
        return Pretrained(source, self._fetch(source, is_quantised), is_quantised)

    def paths(self, model: Pretrained) -> Sequence[Path]:
        """The files of the model that a fit chose. A saved model can ask for no download but the default one."""
        source = os.getenv(self.variable) or (self.default if model.name == self.default else "")
        is_known = model.digest in _paths_by_digest
        if not is_known and (not source or self._fetch(source, model.is_quantised) != model.digest):
            raise InputError(
                f"The rows were fitted with the {self.noun} model {model.title}. "
                f"Set {self.variable} to that same model, or fit again."
            )
        return _paths_by_digest[model.digest]

    def unusable(self, reason: object) -> InputError:
        """The error for files that are not such a model."""
        return OptionError(
            "The {noun} model cannot be used: {reason}. "
            "Pass {choice} a name or a folder with files like those of {default}.",
            default=self.default,
            noun=self.noun,
            reason=clipped(str(reason), 100),
            choice=option(f"{self.noun}_model"),
        )

    def _fetch(self, source: str, is_quantised: bool) -> str:
        """Find the files, and return the digest by which `paths` knows them."""
        require_extra(self.extra, f"The {self.noun} model", self.or_else)
        folder = Path(source).expanduser().absolute()
        files = (*self.files[:-1], self.quantised) if is_quantised and self.quantised else self.files
        paths = self._in_folder(folder, files) if folder.is_dir() else self._downloaded(source, files)
        with paths[-1].open("rb") as weights:
            digest = hashlib.file_digest(weights, "sha256").hexdigest()
        _paths_by_digest[digest] = paths
        return digest

    def _in_folder(self, folder: Path, files: Sequence[str]) -> list[Path]:
        paths = [_found(folder, name) for name in files]
        if missing := [path.name for path in paths if not path.is_file()]:
            raise self.unusable(f"its folder has no {missing[0]}")
        return paths

    def _downloaded(self, name: str, files: Sequence[str]) -> list[Path]:
        import huggingface_hub as hub
        from huggingface_hub.errors import HFValidationError

        revision = self.revision if name == self.default else None
        try:
            cached = [hub.try_to_load_from_cache(name, file, revision=revision) for file in files]
            if all(isinstance(path, str) for path in cached):
                return [Path(str(path)) for path in cached]
            # Unlike a download, which retries for half a minute, this fails at once where there is no connection.
            size = hub.get_hf_file_metadata(hub.hf_hub_url(name, files[-1], revision=revision)).size or 0
            _log.warning(f"Downloading the {self.noun} model {name} ({size / 1e6:,.0f} MB). This happens once.")
            return [Path(hub.hf_hub_download(name, file, revision=revision)) for file in files]
        except HFValidationError:
            raise InputError(f'There is no folder "{name}", and it is not the name of a model.') from None
        except Exception as error:  # the client passes on whatever its transport raises
            raise DownloadError(
                "Could not download the {noun} model {name} ({cause}). Check the name and the connection, or "
                "pass {folder}{or_else}.",
                noun=self.noun,
                name=name,
                cause=type(error).__name__,
                folder=Message(f"{{{self.noun}_model:FOLDER}}"),
                or_else=self.or_else,
            ) from error


def _found(folder: Path, name: str) -> Path:
    """A file where the hub has it, or else at the top of the folder."""
    return folder / name if (folder / name).is_file() else folder / Path(name).name
