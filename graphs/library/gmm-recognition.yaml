# The coder and decoders of Subramaniam, Gardner and Rao, feeding the recognizer of Bernard and Alwan.
# The first paper sends only the spectrum. Here 5 bits of gain a frame go beside it, and cross no
# channel, so that the decoders differ in the spectrum alone.
title: Distortion and word accuracy with erasures in the spectrum's bits (the gain is protected)
vars:
  corpus: synthetic
  excess: 1
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  encoder:   {block: linear_code, in: quantizer, name: none}
  channel:   {block: bec, in: encoder, excess: $excess}
  lists:     {block: erasure_decoder, in: channel}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
  gain:      {block: gain, in: {audio: speech.audio, frames: lsf}}
  gain_code: {block: vq, in: gain, bits: 5, clusters: 1}
  level:     {block: dequantize, in: gain_code}
  cepstra:   {block: lsf_mfcc, in: {lsf: decoded, gain: level}}
  fast:      {block: upsample, in: cepstra, period_ms: 10}
  centre:    {block: normalize, in: fast}
  dynamic:   {block: deltas, in: centre, width: 3}
  heard:     {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy:  {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  excess: [0, 0.5, 1, 2, 3]
  decoder:
    lp:       {decoded: {block: lp}}
    gmm-p:    {decoded: {block: gmm_p}}
    ml:       {decoded: {block: ml}}
    mmse:     {}
    smoother: {decoded: {block: smoother}}
stop: {passes: 2}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  lsd: Log spectral distortion
  excess: Excess erasures a frame
  lp: Linear prediction
  gmm-p: GMM prediction
  ml: ML
  mmse: MMSE
  smoother: Smoother (ours)
figures:
  word-errors: {x: excess, y: accuracy, errors: yes, y_scale: log}
  distortion: {x: excess, y: lsd}
