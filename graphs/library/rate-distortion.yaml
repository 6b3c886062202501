# One model serves every rate, so each method trains once.
title: Log spectral distortion of two quantizers, by bits in 25 ms
vars:
  corpus: synthetic
  bits: 24
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: $bits}
  decoded:   {block: dequantize, in: quantizer}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
sweep:
  bits: [8, 12, 16, 20, 24, 28, 32, 40, 48]
  method:
    gmm:     {}
    lattice: {quantizer: {block: lattice_quantizer, bits: $bits}}
labels:
  lsd: Log spectral distortion
  bits: Bits a frame
  gmm: GMM quantizer
  lattice: Lattice quantizer (ours)
figures:
  distortion: {x: bits, y: lsd, y_limits: [0, null]}
