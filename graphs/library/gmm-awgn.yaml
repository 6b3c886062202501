# The extension that Subramaniam, Gardner and Rao propose in their section 4.2.
title: GMM decoding of soft Reed-Solomon lists in Gaussian noise (es_n0_db is per channel bit)
vars:
  corpus: synthetic
  es_n0_db: 2
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  encoder:   {block: rs_code, in: quantizer, m: 4, n: 8}
  channel:   {block: awgn, in: encoder, es_n0_db: $es_n0_db}
  lists:     {block: osd_decoder, in: channel, candidates: 16}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
  fer:       {block: frame_errors, in: {sent: quantizer, test: lists}}
sweep:
  es_n0_db: [0, 1, 2, 3, 4]
  decoder:
    hard: {lists: {block: rs_decoder}, decoded: {block: lp}}
    soft: {decoded: {block: lp}}
    ml:   {decoded: {block: ml}}
    mmse: {}
    smoother: {decoded: {block: smoother}}
labels:
  lsd: Log spectral distortion
  fer: Frame error rate
  es_n0_db: Es/N0 per channel bit (dB)
  hard: Hard decisions
  soft: Best of the soft list
  ml: ML
  mmse: MMSE
  smoother: Smoother (ours)
figures:
  distortion: {x: es_n0_db, y: lsd}
  frame-errors: {x: es_n0_db, y: fer, at: {decoder: [hard, soft]}}
finding: {metrics: lsd}
