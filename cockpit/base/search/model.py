"""Sentence embeddings on this machine: all-MiniLM-L6-v2 on onnxruntime, from the `semantic` extra."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.base.files.errors import CockpitError, FileError, needs_extra
from cockpit.base.files.folders import cache_folder
from cockpit.base.files.paths import stamp
from cockpit.base.search.words import storable
from cockpit.base.workspace.workspace import Workspace

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MEGABYTES = 24
NEEDS_EXTRA = needs_extra("Search by meaning", "semantic")

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 256


def has_extra() -> bool:
    return all(importlib.util.find_spec(name) for name in ("onnxruntime", "tokenizers", "numpy"))


def download_folder() -> Path:
    return Path(cache_folder(), "models", REPOSITORY.rpartition("/")[2])


def weights_in(folder: Path) -> Path | None:
    """The model file, if the folder holds a whole model."""
    found = (folder / name for name in _WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / _TOKENIZER).is_file() else None


def model_folder(workspace: Workspace) -> Path | None:
    """The folder that the config names, else the downloaded one if it can be used."""
    if chosen := workspace.config.recall_model:
        return workspace.path(chosen)
    return download_folder() if weights_in(download_folder()) and has_extra() else None


def kind_of(folder: Path) -> str:
    """The same for every copy of a model, wherever it lies and whenever it came."""
    weights = weights_in(folder)
    return f"{weights.name}:{(stamp(weights) or (0, 0))[1]}" if weights else ""


def download() -> Path:
    """Fetch the model, with a progress bar on stderr. The caller has the user's consent."""
    from huggingface_hub import hf_hub_download

    folder = download_folder()
    try:
        for name in (_TOKENIZER, _WEIGHTS[0]):
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        hint = "Without a connection, set recall.model to a folder that holds it."
        raise CockpitError(f"{REPOSITORY} could not be downloaded: {error}\n{hint}") from error
    return folder


class Model:
    def __init__(self, folder: Path) -> None:
        if not has_extra():
            raise CockpitError(NEEDS_EXTRA)
        weights = weights_in(folder)
        if weights is None:
            raise FileError(folder, f"it needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
        # Without this, importing it stores a device id and an event, before any call could forbid that.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.id = f"{weights}:{(stamp(weights) or (0, 0))[:2]}"
        """Vectors made under another id cannot be compared with this model's."""
        self.kind = kind_of(folder)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Idle workers would otherwise spin, and keep the fan going after each keystroke.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain Exception
            raise FileError(folder, f"the model in it cannot be loaded: {error}") from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text.

        One at a time: a quantised model scales a batch as a whole, so a text's vector would depend on its
        neighbours, and without padding it is no slower.
        """
        import numpy as np

        rows = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(storable(text[:4000])).ids], dtype=np.int64)
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
            mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
            rows.append(mean / max(float(np.linalg.norm(mean)), 1e-9))
        return np.array(rows, dtype=np.float32)


def cosines_of(matrix: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row's product with the vector. A matrix product would wake BLAS threads that then spin."""
    import numpy as np

    return np.asarray(np.einsum("ij,j->i", matrix, vector), dtype=np.float32)
