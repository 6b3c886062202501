"""CMU PocketSphinx, with its US English model, as a recognizer of Audio."""

from functools import cached_property

import numpy as np
import pocketsphinx

from fadeline.blocks import Audio, BadInput, Block, Layout, Words

RATE = 16_000


class PocketSphinx(Block):
    """Transcribe English with PocketSphinx."""

    @cached_property
    def decoder(self) -> pocketsphinx.Decoder:
        """Loaded once in each worker."""
        return pocketsphinx.Decoder(samprate=RATE, loglevel="FATAL")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        if (rate := inputs["audio"].get("rate", RATE)) != RATE:
            raise BadInput(f"the model needs {RATE} Hz, not {rate}. Set the corpus's rate.")
        return {}

    def process(self, audio: Audio) -> Words:
        return Words.of(audio.ids, [self.heard(wave) for wave in audio.split(audio.samples)])

    def heard(self, wave: np.ndarray) -> list[str]:
        """The words of one utterance."""
        if not wave.any():
            return []
        # Or its estimates of noise and mean would carry over from the utterance before.
        self.decoder.reinit_feat()
        self.decoder.start_utt()
        pcm = (32768 * wave).clip(-32768, 32767).astype(np.int16)
        self.decoder.process_raw(pcm.tobytes(), full_utt=True)
        self.decoder.end_utt()
        return found.hypstr.split() if (found := self.decoder.hyp()) else []
