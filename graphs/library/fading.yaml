# Table 4 of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
# A link n-k@s sends k bits in n every 20 ms, at s dB.
title: Recognition at 400 and 500 bit/s in Rayleigh fading (SNR is Es/N0 per channel bit)
vars:
  corpus: synthetic
  n: 10
  k: 6
  es_n0_db: 4
  tau: 0.04
  assignment: on
nodes:
  speech:    {block: corpus, source: $corpus}
  quantizer: {block: low-rate-coder, in: speech.audio, bits: $k}
  assign:    {block: assign_indices, in: quantizer, n: $n, enabled: $assignment}
  encoder:   {block: linear_code, in: assign, n: $n, k: $k}
  channel:   {block: rayleigh, in: encoder, es_n0_db: $es_n0_db}
  decoder:   {block: soft_decoder, in: channel}
  decoded:   {block: dequantize, in: decoder}
  cepstra:   {block: lsf_cepstra, in: decoded}
  axes:      {block: decorrelate, in: cepstra}
  conceal:   {block: repeat, in: axes}
  fast:      {block: upsample, in: conceal}
  dynamic:   {block: deltas, in: fast, width: 6, rule: received}
  heard:     {block: wvr, in: {features: dynamic, words: speech.words}, gaussians: 12}
  accuracy:  {block: word_accuracy, in: {reference: speech.words, test: heard}}
  ber:       {block: bit_errors, in: {sent: encoder, received: channel}}
sweep:
  link:
    8-7@9:  {n: 8, k: 7, es_n0_db: 9}
    8-6@8:  {n: 8, k: 6, es_n0_db: 8}
    8-6@7:  {n: 8, k: 6, es_n0_db: 7}
    10-7@6: {n: 10, k: 7, es_n0_db: 6}
    10-7@5: {n: 10, k: 7, es_n0_db: 5}
    10-6@4: {n: 10, k: 6, es_n0_db: 4}
    10-6@3: {n: 10, k: 6, es_n0_db: 3}
    10-5@2: {n: 10, k: 5, es_n0_db: 2}
  receiver:
    hard:   {decoder: {block: hard_decoder}}
    soft:   {}
    binary: {decoder.tau: $tau, decoder.distance: unfaded, conceal: {block: binary}}
    lambda: {decoded.weights: lambda, heard.weighting: per-frame}
    rho:    {decoder.tau: $tau, decoder.distance: unfaded, conceal.weights: rho}
    # Ours, with another sender. Only training speech is perturbed.
    best:
      fbank:     {block: fbank, in: speech.audio}
      varied:    {block: perturb, in: fbank, share: 0}
      states:
        block: state_posteriors
        in: {features: varied, audio: speech.audio, words: speech.words}
      slow:      {block: decimate, in: states}
      quantizer: {block: kl_vq, in: slow, bits: $k, train: {varied.share: 1}}
      decoder.candidates: 16
      heard:
        block: index_hmm
        in: {candidates: decoder, words: speech.words}
        train: {varied.share: 1}
stop: {passes: 4}
published:
  source: Bernard and Alwan, Table 4
  corpus: Aurora-2
  metric: accuracy
  axes: [link, receiver]
  values:
    8-7@9:  {lambda: 98.5, rho: 98.5}
    8-6@8:  {lambda: 98.3, rho: 98.2}
    8-6@7:  {lambda: 98.3, rho: 98.3}
    10-7@6: {lambda: 98.4, rho: 98.5}
    10-7@5: {lambda: 98.2, rho: 98.3}
    10-6@4: {lambda: 98.1, rho: 98.1}
    10-6@3: {lambda: 97.6, rho: 97.7}
    10-5@2: {lambda: 97.4, rho: 97.6}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  ber: Bit error rate of the channel
  link: Link, n-k @ Es/N0 in dB
  hard: Hard decisions
  soft: Soft decisions
  binary: Binary WVR
  lambda: λ-WVR
  rho: ρ-WVR
  best: Sender trained for recognition (ours)
figures:
  word-errors: {x: link, y: accuracy, errors: yes, y_scale: log, published: no, size: [7.2, 3.8]}
  beside-the-paper: {x: link, y: accuracy, errors: yes, y_scale: log, at: {receiver: [lambda, rho]}}
finding: {metrics: accuracy}
