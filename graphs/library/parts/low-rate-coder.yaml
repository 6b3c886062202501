title: Code the LSFs of a PLP model in a few bits every 20 ms
vars:
  bits: 6
  prediction: 0.5
  feedback: 0.5
inputs: [audio]
nodes:
  lsf:  {block: plp_lsf, in: audio}
  slow: {block: decimate, in: lsf}
  vq:   {block: vq, in: slow, bits: $bits, prediction: $prediction, feedback: $feedback}
outputs: vq
