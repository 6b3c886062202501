"""Pretrained recognizers, beside the script that a user would write and beside CTranslate2."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks import Audio, Words
from fadeline.blocks.metrics import Wer
from fadeline.blocks.pretrained import PretrainedRecognizer
from fadeline.blocks.speech import Corpus

from .measure import Row, empty_cache, timed

WAV2VEC2, WHISPER, RATE = "facebook/wav2vec2-base-960h", "openai/whisper-tiny.en", 16000
Recognizer = Callable[[np.ndarray], str]


def by_transformers(name: str) -> Recognizer:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    is_whisper = "whisper" in name
    kind = transformers.AutoModelForSpeechSeq2Seq if is_whisper else transformers.AutoModelForCTC
    model, processor = kind.from_pretrained(name), transformers.AutoProcessor.from_pretrained(name)

    @torch.inference_mode()
    def recognize(wave: np.ndarray) -> str:
        inputs = processor(wave.copy(), sampling_rate=RATE, return_tensors="pt")
        if is_whisper:
            return processor.decode(model.generate(**inputs)[0], skip_special_tokens=True)
        return processor.decode(model(**inputs).logits[0].argmax(-1))

    return recognize


def by_ctranslate2(name: str) -> Recognizer:
    import ctranslate2
    import transformers

    processor = transformers.AutoProcessor.from_pretrained(name)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(name).convert(folder, force=True)
        model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=1)

    def recognize(wave: np.ndarray) -> str:
        spectrum = processor(wave.copy(), sampling_rate=RATE).input_features
        features = ctranslate2.StorageView.from_array(np.ascontiguousarray(spectrum))
        prompt = ["<|startoftranscript|>", "<|notimestamps|>"]
        (result,) = model.generate(features, [prompt], beam_size=1)
        return processor.decode(result.sequences_ids[0], skip_special_tokens=True)

    return recognize


def heard_by(recognize: Recognizer, audio: Audio) -> Words:
    return Words.of(audio.ids, [recognize(wave).split() for wave in audio.split(audio.samples)])


def word_errors(said: Words, heard: Words) -> float:
    tally = Wer().process(said, heard).tallies[""]
    return 100 * tally.total.sum() / tally.n.sum()


def rows(data: Path) -> Iterator[Row]:
    corpus = Corpus(source=data / "speech" / "librispeech-16k", rate=RATE)
    audio, said = corpus.process(corpus.catalog().test)
    seconds, first = len(audio) / RATE, audio.utterance(0)
    script = ("transformers, float32", by_transformers, 2)
    peers = {WAV2VEC2: [script], WHISPER: [script, ("CTranslate2, int8", by_ctranslate2, 1)]}
    for name, rivals in peers.items():
        block = PretrainedRecognizer(model=name, device="cpu")
        with empty_cache():
            block.process(first)  # loads the model
        with empty_cache():
            our_seconds, ours = timed(lambda block=block: block.process(audio), repeats=1)
        for peer, load, target in rivals:
            heard_by(recognize := load(name), first)
            peer_seconds, theirs = timed(lambda r=recognize: heard_by(r, audio), repeats=1)
            errors = f"{word_errors(said, ours):.2f} % and {word_errors(said, theirs):.2f} % errors"
            yield Row(name, peer, seconds, "s", our_seconds, peer_seconds, target, errors)
