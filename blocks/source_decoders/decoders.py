"""The four source decoders that use a model of successive frames.

They are those of section 4.2 of Subramaniam, Gardner and Rao, "Joint source-channel decoding of
speech spectrum parameters over erasure channels using Gaussian mixture models".
"""

import numpy as np

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mixtures import linear_predictor
from ..streams import Candidates, Features, Quantizer
from .estimates import estimate_from_lists, predict_by_mixture, predict_linearly
from .output import as_features, feature_layout, mixture_of, quantizer_of, valid


class ModelDecoder(Block):
    """A decoder that settles doubtful frames with the quantizer's model of successive frames."""

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        coded = inputs.get("candidates", {})
        if coded.get("predictive"):
            raise BadInput(
                "this decoder needs each index to have one fixed value, but the quantizer is "
                "predictive: its values depend on the indices before. Use 'dequantize' and then "
                "a concealer, or a memoryless quantizer."
            )
        if coded.get("mixture") is False:
            raise BadInput(
                "this decoder needs the quantizer's Gaussian mixture of successive frames, but the "
                "quantizer has none. Use 'dequantize' and then a concealer, or 'vq'."
            )
        return feature_layout(coded)

    def _start(self, candidates: Candidates, sure: np.ndarray) -> tuple[Quantizer, np.ndarray]:
        """Return the quantizer, and the frames' values with only the sure ones filled in."""
        self.layout({"candidates": candidates.layout()})
        quantizer = quantizer_of(candidates)
        values = np.zeros((len(candidates), quantizer.width), np.float32)
        values[sure] = valid(quantizer.points(candidates.best()[sure]), quantizer.kind)
        return quantizer, values

    def _finish(self, candidates: Candidates, values: np.ndarray, informed: np.ndarray) -> Features:
        """Return the decoded features.

        An utterance with no frame marked in `informed` gets the source's mean, at weight 0.
        """
        heard = candidates.spread(candidates.sums(informed) > 0)
        if not heard.all():
            quantizer = quantizer_of(candidates)
            _, mean = linear_predictor(mixture_of(quantizer))
            values[~heard] = valid(mean[None], quantizer.kind)
        return as_features(candidates, values).replace(weights=heard)


class Lp(ModelDecoder):
    """Predict each erased frame linearly from the last output.

    This is the linear predictor in eq. 6 and 7 of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models". Y is the last output, and the mean and covariances are those of the quantizer's
    model of a frame X with its predecessor:

        X = A (Y - μ^X) + μ^X
        A = C^XY (C^YY)⁻¹

    Other frames take their first candidate. An erased first frame takes the source's mean. Every
    frame has weight 1, unless its whole utterance was erased: then it has weight 0.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> from fadeline.blocks.source_decoders import Lp
        >>> source = JointGmm(np.ones(1), np.zeros((1, 2)), np.array([[[1, 0.5], [0.5, 1]]]))
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[2, 2, 2]], 0.02, "plp")
        >>> candidates = GmmQuantizer(bits=2).process(sent, source).delivered()
        >>> decoded = Lp().process(candidates.lose(np.array([False, True, True])))
        >>> decoded.values.astype(float).round(1).tolist()  # A = 0.5
        [[2.0], [1.0], [0.5]]
    """

    def process(self, candidates: Candidates) -> Features:
        sure = ~candidates.erased
        quantizer, values = self._start(candidates, sure)
        predict_linearly(values, candidates, quantizer)
        return self._finish(candidates, values, sure)


class GmmP(ModelDecoder):
    """Predict each erased frame as the mixture's mean given the last output.

    This is the GMM predictor in eq. 9 of Subramaniam, Gardner and Rao, "Joint source-channel
    decoding of speech spectrum parameters over erasure channels using Gaussian mixture models".
    Given the last output Y, cluster i has the probability β_i(Y) and the mean m_i(Y) of their
    eq. 8:

        X = Σ_i β_i(Y) m_i(Y)
        m_i(Y) = μ_i^X + C_i^XY (C_i^YY)⁻¹ (Y - μ_i^Y)

    Other frames take their first candidate. An erased first frame takes the source's mean. Every
    frame has weight 1, unless its whole utterance was erased: then it has weight 0.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> from fadeline.blocks.source_decoders import GmmP
        >>> source = JointGmm(np.ones(2) / 2, np.c_[[-1.0, 1], [-1, 1]], np.array([np.eye(2)] * 2))
        >>> sent = Features.of(("a",), np.array([0, 2]), np.c_[[1, 1]], 0.02, "plp")
        >>> candidates = GmmQuantizer(bits=1).process(sent, source).delivered()
        >>> decoded = GmmP().process(candidates.lose(np.array([False, True])))
        >>> decoded.values.astype(float).round(2).tolist()  # for this source, X = tanh Y
        [[1.0], [0.76]]
    """

    def process(self, candidates: Candidates) -> Features:
        sure = ~candidates.erased
        quantizer, values = self._start(candidates, sure)
        predict_by_mixture(values, candidates, quantizer)
        return self._finish(candidates, values, sure)


class ListDecoder(ModelDecoder):
    """A decoder that weighs each frame's candidates."""

    def _decode(self, candidates: Candidates, average: bool) -> Features:
        lists = candidates.lists
        quantizer, values = self._start(candidates, lists.sizes == 1)
        estimate_from_lists(values, candidates, quantizer, average)
        return self._finish(candidates, values, informative(candidates))


def informative(candidates: Candidates) -> np.ndarray:
    """Return true for each frame whose list says something about its index.

    An empty list does not, nor does a list of every index with the last as likely as the first.
    """
    lists = candidates.lists
    informed, full = lists.sizes > 0, lists.sizes == candidates.size
    informed[full] = lists.log_likelihoods[lists.bounds[1:][full] - 1] < 0
    return informed


class Ml(ListDecoder):
    """Choose the likeliest candidate, given the last output and the channel.

    This is the maximum-likelihood decoder in eq. 10 and 11 of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models". Y is the last output, f is the mixture's conditional density, and V(X) is the
    volume of the cell of code point X:

        choose the X in the list with the greatest P(X | Y) = f(X | Y) V(X)

    Each P(X | Y) is also multiplied by the candidate's channel likelihood, which is the same for
    all candidates after erasures alone.

    Every list is weighed, whether or not its frame is flagged as erased. A frame with no list is
    predicted as by `gmm_p`, and an utterance's first frame uses the marginal density. Every frame
    has weight 1, unless nothing of its utterance arrived: then it has weight 0.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm, Lists
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> from fadeline.blocks.source_decoders import Ml
        >>> source = JointGmm(np.ones(1), np.zeros((1, 2)), np.array([[[1, 0.5], [0.5, 1]]]))
        >>> sent = Features.of(("a",), np.array([0, 2]), np.c_[[2, 0.5]], 0.02, "plp")
        >>> candidates = GmmQuantizer(bits=2).process(sent, source).delivered()
        >>> lists = Lists(np.array([0, 1, 3]), np.array([3, 1, 2]), np.zeros(3))  # 1.99, then ±0.55
        >>> Ml().process(candidates.replace(lists=lists)).values.astype(float).round(2).tolist()
        [[1.99], [0.55]]
    """

    def process(self, candidates: Candidates) -> Features:
        return self._decode(candidates, average=False)


class Mmse(ListDecoder):
    """Average the candidates by their probability given the last output and the channel.

    This is the minimum mean square error decoder in eq. 16 and 11 of Subramaniam, Gardner and Rao,
    "Joint source-channel decoding of speech spectrum parameters over erasure channels using
    Gaussian mixture models". Y is the last output, f is the mixture's conditional density, V(X) is
    the volume of the cell of code point X, and the sums run over the frame's list:

        estimate = Σ P(X | Y) X / Σ P(X | Y)
        P(X | Y) = f(X | Y) V(X)

    Each P(X | Y) is also multiplied by the candidate's channel likelihood, which is the same for
    all candidates after erasures alone.

    Every list is weighed, whether or not its frame is flagged as erased. A frame with no list is
    predicted as by `gmm_p`, and an utterance's first frame uses the marginal density. Every frame
    has weight 1, unless nothing of its utterance arrived: then it has weight 0.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features, JointGmm, Lists
        >>> from fadeline.blocks.quantizers import GmmQuantizer
        >>> from fadeline.blocks.source_decoders import Mmse
        >>> source = JointGmm(np.ones(1), np.zeros((1, 2)), np.array([[[1, 0.5], [0.5, 1]]]))
        >>> sent = Features.of(("a",), np.array([0, 2]), np.c_[[2, 0.5]], 0.02, "plp")
        >>> candidates = GmmQuantizer(bits=2).process(sent, source).delivered()
        >>> lists = Lists(np.array([0, 1, 3]), np.array([3, 1, 2]), np.zeros(3))  # 1.99, then ±0.55
        >>> Mmse().process(candidates.replace(lists=lists)).values.astype(float).round(2).tolist()
        [[1.99], [0.34]]
    """

    def process(self, candidates: Candidates) -> Features:
        return self._decode(candidates, average=True)
