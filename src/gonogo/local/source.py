"""A model's files: in a folder, or downloaded from the Hugging Face Hub."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError, describe
from gonogo.local.cache import cache_folder
from gonogo.text.printable import one_line

SAFETENSORS = "model.safetensors"
ONNX_FILES = ("model.onnx", "onnx/model.onnx")
HUB_TIMEOUT_S = 30

_HUB_NAME = re.compile(r"(?P<id>(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95})(?:@(?P<revision>\w[\w./-]{0,199}))?", re.ASCII)
_SETTINGS = re.compile(
    r"(?:config|tokenizer|tokenizer_config|modules|sentence_bert_config|config_sentence_transformers"
    r"|\d+_Pooling/config)\.json"
)

ChooseWeights = Callable[["Source"], str]
"""Which file of weights to use, from a model's settings and the names of its files. It raises if none will do."""


@dataclass(frozen=True)
class Source:
    name: str
    """The hub id, or the folder."""
    folder: Path
    listed: Collection[str]
    """The files that the model has, downloaded or not."""
    commit: str | None = None

    def settings(self, file: str) -> Any:
        """What a JSON file holds, or an empty mapping if the model has no such file."""
        if file not in self.listed:
            return {}
        try:
            found = jsonio.loads(files.read_text(self.folder / file))
        except ValueError as error:
            raise InputError(f"not valid JSON ({error})", where=str(self.folder / file)) from None
        if not isinstance(found, list if file == "modules.json" else dict):
            raise InputError("does not hold a model's settings", where=str(self.folder / file))
        return found

    def settings_files(self) -> list[str]:
        return sorted(filter(_SETTINGS.fullmatch, self.listed))

    def weight_files(self, weights: str) -> list[str]:
        """A large ONNX model keeps its numbers in a second file."""
        return [file for file in (weights, f"{weights}_data", f"{weights}.data") if file in self.listed]

    def stamp(self, weights: str) -> str:
        """The same on every machine that has the same model, wherever it keeps it."""
        if self.commit:
            return f"{self.name}@{self.commit[:12]}"
        hashes = [files.hash_of(self.folder / file) for file in self.settings_files() + self.weight_files(weights)]
        return f"folder@{hashlib.sha256(' '.join(hashes).encode()).hexdigest()[:12]}"


def locate(name: str, folder: Path = Path()) -> str:
    """The name as the loaders take it: a folder's full path, or else a hub id. It asks nothing of the network."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):  # too long, or otherwise no path
        if name and (path := folder / Path(name).expanduser()).is_dir():
            return str(path.resolve())
    if not _HUB_NAME.fullmatch(name) or ".." in name:
        fix = "Name a folder, or a model on the Hugging Face Hub as OWNER/NAME or OWNER/NAME@REVISION."
        raise InputError(f"there is no model folder '{one_line(name, 200)}'", fix)
    return name


def fetch(name: str, choose: ChooseWeights) -> tuple[Source, str]:
    """The model with all that it needs on this machine, and its file of weights."""
    name = locate(name)
    if Path(name).is_absolute():
        source = _complete(Source(name, Path(name), _files_in(Path(name))))
        return source, choose(source)
    repo, _, revision = name.partition("@")
    # The note makes later runs ask the hub nothing, and so stay on this revision when the model's branch moves.
    note = cache_folder() / "models" / f"{hashlib.sha256(name.encode()).hexdigest()[:24]}.json"
    source = _noted(repo, note) or _from_hub(repo, revision or None, note)
    weights = choose(source)
    if absent := [file for file in source.weight_files(weights) if not (source.folder / file).is_file()]:
        announce(f"Downloading the model {repo}, once.")
        with _asking_hub(repo) as hub:
            # All in one folder, also if the hub's cache has moved since the note was written.
            cache = source.folder.parents[2]
            for file in absent:
                hub.hf_hub_download(repo, file, revision=source.commit, cache_dir=cache)
    return source, weights


def announce(news: str) -> None:
    print(f"{news}\n", end="", file=sys.stderr, flush=True)  # in one piece, since another model's thread may write too


def _files_in(folder: Path) -> set[str]:
    found = [*folder.glob("*"), *folder.glob("onnx/*"), *folder.glob("*_Pooling/*")]
    return {path.relative_to(folder).as_posix() for path in found if path.is_file()}


def _complete(source: Source) -> Source:
    if "config.json" not in source.listed:
        raise InputError(f"{source.name} has no config.json", "Name a model in the format of transformers.")
    if "tokenizer.json" not in source.listed:
        fix = "Write one with AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER), beside the model's files."
        raise InputError(f"the model {source.name} has no tokenizer.json", fix)
    return source


def _noted(repo: str, note: Path) -> Source | None:
    try:
        record = jsonio.loads(note.read_bytes())
        source = Source(repo, Path(record["folder"]), set(record["files"]), record["commit"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return source if all((source.folder / file).is_file() for file in source.settings_files()) else None


def _from_hub(repo: str, revision: str | None, note: Path) -> Source:
    with _asking_hub(repo if revision is None else f"{repo}@{revision}") as hub:
        try:
            info = hub.HfApi().model_info(repo, revision=revision, timeout=HUB_TIMEOUT_S)
        except Exception as error:
            cached = hub.try_to_load_from_cache(repo, "config.json", revision=revision)
            if _refused(error) or not isinstance(cached, str):
                raise
            # Another program downloaded it, or the hub's cache was copied here.
            folder = Path(cached).parent
            listed = _files_in(folder)
            if "tokenizer.json" not in listed or listed.isdisjoint([SAFETENSORS, *ONNX_FILES]):
                raise
            return Source(repo, folder, listed, folder.name)
        listed = {each.rfilename for each in info.siblings or ()}
        wanted = _complete(Source(repo, Path(), listed)).settings_files()
        # Asked for by its branch, so that the hub's own cache learns which commit that is.
        folder = Path(hub.hf_hub_download(repo, "config.json", revision=revision)).absolute().parent.with_name(info.sha)
        for file in wanted:
            hub.hf_hub_download(repo, file, revision=info.sha)
    record = {"model": repo, "commit": info.sha, "folder": str(folder), "files": sorted(listed)}
    with contextlib.suppress(InputError):  # a cache that cannot be written only costs a request
        files.write_atomically(note, [jsonio.dumps(record)])
    return Source(repo, folder, listed, info.sha)


def _refused(error: Exception) -> bool:
    return getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404)


@contextlib.contextmanager
def _asking_hub(name: str) -> Iterator[Any]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    try:
        yield huggingface_hub
    except InputError:
        raise
    except Exception as error:
        if _refused(error):
            fix = "Check the spelling. A private or gated model needs HF_TOKEN."
            raise InputError(f"{name} is neither a folder nor a model that the hub gives out", fix) from None
        fix = "Run once with a network, after which it works offline; or name a folder that holds the model."
        raise InputError(f"cannot download the model {name} ({one_line(describe(error), 200)})", fix) from None
