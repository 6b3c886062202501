# The codes of Bernard and Alwan's Table 4, and two classics, on random bits.
title: Block codes over Rayleigh fading (snr_db is Es/N0 per channel bit)
vars:
  k: 5
  snr_db: 4
nodes:
  source:  {block: random_bits, k: $k}
  encoder: {block: linear_code, in: source, n: 10}
  channel: {block: rayleigh, in: encoder, es_n0_db: $snr_db}
  decoder: {block: soft_decoder, in: channel, candidates: 1}
  ber:     {block: bit_errors, in: {sent: encoder, received: channel}}
  fer:     {block: frame_errors, in: {sent: source, test: decoder}}
sweep:
  code:
    8-7:  {k: 7, encoder.n: 8}
    8-6:  {k: 6, encoder.n: 8}
    10-7: {k: 7}
    10-6: {k: 6}
    10-5: {k: 5}
    7-4:  {k: 4, encoder.n: 7, encoder.name: hamming}
    8-4:  {k: 4, encoder.n: 8, encoder.name: hamming}
  snr_db: [0, 2, 4, 6, 8, 10, 12]
  decoder:
    hard:   {decoder: {block: hard_decoder}}
    soft:   {}
    lambda: {decoder.tau: 0.16}
columns: snr_db
stop: {errors: 200, frames: 1e7}
labels:
  fer: Share of frames wrong or erased
  ber: Bit error rate of the channel
  snr_db: Es/N0 per channel bit (dB)
  code: Code
  decoder: Decisions
  8-7: (8,7)
  8-6: (8,6)
  10-7: (10,7)
  10-6: (10,6)
  10-5: (10,5)
  7-4: Hamming (7,4)
  8-4: Hamming (8,4)
  lambda: λ-soft
figures:
  codes: {x: snr_db, y: fer, series: code, panels: decoder, at: {decoder: [hard, soft]}}
  decisions: {x: snr_db, y: fer, series: decoder, at: {code: 10-5}, title: "The (10,5) code"}
finding: {metrics: fer, between: decoder, at: {code: 10-5, snr_db: 6, decoder: [hard, soft]}}
