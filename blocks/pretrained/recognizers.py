"""The blocks that recognize speech with a pretrained model."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from ..block import Block, Progress
from ..catalog import Item
from ..extras import require_extra
from ..languages import Language
from ..layout import Layout
from ..remembered import Remembered
from ..sound.resampling import resampled
from ..streams import Audio, Words
from ..streams.words import words_of
from .checkpoints import Checkpoint, Family, family_of, fetch, require_language
from .weights import AdapterWeights
from .windows import RATE

if TYPE_CHECKING:
    from .network import Network

_TRANSCRIPTS = Remembered(Path(__file__).parent, ("numpy", "tokenizers", "torch", "transformers"))
_TORCH_BYTES = 700_000_000
"""What torch, transformers and the activations of one window take."""

Told = AdapterWeights | Literal["masked"] | None
"""How a recognizer is told of lost frames, if at all."""


class _Pretrained(Block):
    model: str | Path = Field(
        "facebook/wav2vec2-base-960h",
        description="A Whisper, wav2vec2, HuBERT or WavLM model, by its folder or its name on "
        "Hugging Face.",
    )
    revision: str | None = Field(
        None, description="The model's branch, tag or commit. By default it is the latest."
    )
    language: Language | None = Field(
        None, description="The code of the speech's language. Without it, Whisper guesses."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="The device that runs the model. auto takes a GPU if there is one."
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The number format. auto takes bfloat16 if the hardware has it."
    )

    @field_validator("model")
    @classmethod
    def _a_folder_comes_first(cls, model: str | Path) -> str | Path:
        if model and Path(model).is_dir():
            return Path(model).resolve()
        if not model or isinstance(model, Path) or model.startswith((".", "/", "~")):
            raise ValueError("there is no such folder. Give the model's, or its name on the hub")
        return model

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_extra("neural", "torch", "transformers")
        if self._family == "whisper":
            require_language(self.model, self.revision, self.language)
        return {}

    def pinned_copy(self) -> Self:
        revision = fetch(self.model, self.revision).revision
        return self.unloaded().model_copy(update={"revision": revision, **self._hardware})

    def worker_memory(self) -> dict[str, int]:
        # While a model loads, its file and its converted weights are both in memory.
        return {"torch": _TORCH_BYTES, self._checkpoint.revision: 2 * self._checkpoint.size}

    def notes(self, model: Any, test: Sequence[Item]) -> list[str]:
        where = "the GPU" if self._hardware["device"] == "cuda" else "the CPU"
        revision, precision = self._checkpoint.revision[:12], self._hardware["precision"]
        return [f"{self.model} at revision {revision}, in {precision} on {where}."]

    @cached_property
    def _family(self) -> Family:
        return family_of(self.model, self.revision)

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return fetch(self.model, self.revision)

    @cached_property
    def _hardware(self) -> dict[str, str]:
        device, precision = str(self.device), str(self.precision)
        if device != "cpu" or precision == "auto":
            from . import hardware

            device = hardware.chosen_device(device)
            precision = hardware.best_precision(device) if precision == "auto" else precision
        return {"device": device, "precision": precision}

    @cached_property
    def _network(self) -> "Network":
        from .recognition import network_of

        return network_of(self._family, self._checkpoint, **self._hardware)

    def _recognize(self, audio: Audio, told: Told) -> Words:
        audio = resampled(audio, RATE)
        utterances = zip(audio.split(audio.samples), audio.split(audio.missing), strict=True)
        texts = [self._text(wave, lost, told if lost.any() else None) for wave, lost in utterances]
        words = Words.of(audio.ids, list(map(words_of, texts)))
        return words.replace(written=dict(zip(audio.ids, texts, strict=True)))

    def _text(self, wave: np.ndarray, lost: np.ndarray, told: Told) -> str:
        """Return an utterance's transcript, from the cache if the same input was heard before."""

        def recognize() -> str:
            from .recognition import transcribe

            return transcribe(self._network, wave, lost, self.language, told)

        sound = hashlib.sha256(wave.tobytes() + lost.tobytes()).hexdigest()
        telling = told.digest if isinstance(told, AdapterWeights) else told
        question = self._checkpoint.revision, self._hardware, self.language, telling, sound
        return _TRANSCRIPTS(question, recognize)


class PretrainedRecognizer(_Pretrained):
    """Recognize speech with Whisper, or with a CTC model such as wav2vec2.

    It needs the extra `neural`. Sound may have any rate and length. With `masked`, a CTC model is
    told of lost frames: they are set to zero between its convolutions and its transformer.

    Whisper is the model of Radford et al., "Robust speech recognition via large-scale weak
    supervision". wav2vec2 is that of Baevski et al., "wav2vec 2.0: A framework for self-supervised
    learning of speech representations". CTC comes from Graves et al., "Connectionist temporal
    classification: labelling unsegmented sequence data with recurrent neural networks".
    """

    masked: bool = Field(False, description="Hide the frames that were lost or concealed.")
    adapter: Path | None = Field(
        None, description="An adapter from `fadeline save-adapter`, in place of masked."
    )

    @model_validator(mode="after")
    def _is_told_in_one_way(self) -> Self:
        if self.masked and self.adapter:
            raise ValueError("an adapter deals with lost frames itself, so leave out masked")
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        super().layout(inputs)
        if self._weights:
            self._weights.require_for(self.model, self._checkpoint.revision)
        return {}

    def notes(self, model: Any, test: Sequence[Item]) -> list[str]:
        notes = super().notes(model, test)
        if self.masked and self._family == "whisper":
            notes.append("masked does nothing, since hiding frames does not help Whisper.")
        return notes

    def process(self, audio: Audio) -> Words:
        masks = self.masked and self._family == "ctc"
        return self._recognize(audio, "masked" if masks else self._weights)

    @cached_property
    def _weights(self) -> AdapterWeights | None:
        return AdapterWeights.load(self.adapter) if self.adapter else None


class AdaptedRecognizer(_Pretrained):
    """Recognize speech with a frozen pretrained model, and a learnt adapter for lost frames.

    It needs the extra `neural`. The adapter learns, with no transcripts, to bring the model's
    output for `audio` near its output for `clean`, the same speech before the channel. Switch the
    channel on with `train`. Speech with no loss is heard exactly as by `pretrained_recognizer`.

    The adapter is Fadeline's own. `pretrained_recognizer` names the papers of the models.
    """

    fit_needs_channel = True

    effort: float = Field(
        1, gt=0, le=100, description="The factor on the steps of training, and so on its time."
    )

    @property
    def fit_seconds(self) -> float:
        return 60 * min({"ctc": 32, "whisper": 150}[self._family] * self.effort, 150)

    def fit(
        self, audio: Audio, clean: Audio, rng: np.random.Generator, progress: Progress
    ) -> AdapterWeights:
        from .training import train

        speech = resampled(audio, RATE), resampled(clean, RATE)
        arrays = train(self._network, *speech, self.language, self.effort, rng, progress)
        name = self.model.name if isinstance(self.model, Path) else self.model
        return AdapterWeights(name, self._checkpoint.revision, arrays)

    def process(self, audio: Audio, model: AdapterWeights) -> Words:
        return self._recognize(audio, model)
