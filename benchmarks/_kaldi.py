"""Kaldi as a whole-word recognizer: its monophone recipe, with one phone for each word."""

import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

import soundfile

from fadeline.blocks import Audio, Words

from .measure import program

STATES, SILENCE_STATES, GAUSSIANS, PASSES, GROWING_PASSES = 16, 3, 6, 20, 15
SCALES = "--transition-scale=1.0 --self-loop-scale=0.1"


@dataclass
class Kaldi:
    """Word w of `vocabulary` is Kaldi's word w + 1 and phone w + 2. Phone 1 is silence."""

    folder: Path
    vocabulary: list[str]

    def run(self, command: str, text: str = "", check: bool = True) -> str:
        tool, *arguments = command.split()
        done = subprocess.run(
            [program(tool), *arguments], input=text, cwd=self.folder, capture_output=True, text=True
        )
        if check and done.returncode:
            raise RuntimeError(f"{command}\n{done.stderr[-2000:]}")
        return done.stdout

    def features(self, audio: Audio, name: str, copies: int = 1) -> None:
        """Write the archive `name`, in which utterances are numbered from 0."""
        waves = audio.split(audio.samples)
        for u, wave in enumerate(waves):
            soundfile.write(self.folder / f"{u}.wav", wave.clip(-1, 1), audio.rate)
        listing = "".join(f"{u:06} {u % len(waves)}.wav\n" for u in range(copies * len(waves)))
        self.run(f"compute-plp-feats --sample-frequency={audio.rate} scp:- ark:plp", listing)
        self.run("apply-cmvn-sliding --center=true ark:plp ark:centred")
        self.run(f"add-deltas ark:centred ark:{name}")

    def prepare(self, words: Words) -> None:
        """Write the topology, the lexicon and the transcripts."""
        numbers = range(1, len(self.vocabulary) + 1)
        phones = " ".join(str(w + 1) for w in numbers)
        entries = _entry("1", SILENCE_STATES) + _entry(phones, STATES)
        (self.folder / "topo").write_text(f"<Topology>\n{entries}</Topology>\n")
        half = math.log(2)
        arcs = [f"0 1 0 0 {half}", f"0 1 1 0 {half}", "2 1 1 0"]
        arcs += [f"1 {to} {w + 1} {w} {half}" for w in numbers for to in (1, 2)]
        self.run("fstcompile - unsorted.fst", "\n".join([*arcs, "1\n"]))
        self.run("fstarcsort --sort_type=olabel unsorted.fst L.fst")
        lines = (
            f"{u:06} {' '.join(str(self.vocabulary.index(word) + 1) for word in sentence)}\n"
            for u, sentence in enumerate(words.sentences())
        )
        (self.folder / "text").write_text("".join(lines))

    def train(self, name: str) -> None:
        states = SILENCE_STATES + STATES * len(self.vocabulary)
        self.run(f"gmm-init-mono --train-feats=ark:{name} topo 39 mdl tree")
        self.run("compile-train-graphs tree mdl L.fst ark:text ark:graphs")
        self.run(f"align-equal-compiled ark:graphs ark:{name} ark:ali")
        for step in range(PASSES):
            if step:
                options = f"{SCALES} --acoustic-scale=0.1 --beam=10 --retry-beam=40"
                self.run(f"gmm-align-compiled {options} mdl ark:graphs ark:{name} ark:ali")
            total = round(states * (1 + (GAUSSIANS - 1) * min(step / GROWING_PASSES, 1)))
            self.run(f"gmm-acc-stats-ali mdl ark:{name} ark:ali acc")
            self.run(f"gmm-est --mix-up={total} --power=0.25 mdl acc mdl")

    def word_loop(self) -> None:
        """Write the decoding graph."""
        cost = math.log(len(self.vocabulary))
        loop = "".join(f"0 0 {w} {w} {cost}\n" for w in range(1, len(self.vocabulary) + 1))
        command = f"compile-train-graphs-fsts {SCALES} tree mdl L.fst ark:- ark,scp:loop,loop.scp"
        self.run(command, f"loop \n{loop}0\n\n")

    def decode(self, name: str) -> list[list[str]]:
        graph = (self.folder / "loop.scp").read_text().split()[1]
        command = f"gmm-decode-faster --beam=16 --acoustic-scale=0.1 mdl {graph} ark:{name} ark,t:-"
        # Kaldi reports failure when given no utterances, which is how its start-up is timed.
        lines = self.run(command, check=name != "/dev/null").splitlines()
        return [[self.vocabulary[int(w) - 1] for w in line.split()[1:]] for line in lines]


def _entry(phones: str, states: int) -> str:
    body = "".join(
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.5 <Transition> {s + 1} 0.5 </State>\n"
        for s in range(states)
    )
    return (
        f"<TopologyEntry>\n<ForPhones> {phones} </ForPhones>\n"
        f"{body}<State> {states} </State>\n</TopologyEntry>\n"
    )
