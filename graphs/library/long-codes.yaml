# A code's name gives the bits that are sent and the bits that they carry, or for RS the symbols.
title: Long codes with BPSK in Gaussian noise
vars:
  k: 64
  scheme: bpsk
  eb_n0_db: 3
nodes:
  source:  {block: random_blocks, k: $k, runs: 16}
  encoder: {block: convolutional_code, in: source}
  symbols: {block: modulate, in: encoder, scheme: $scheme}
  channel: {block: awgn, in: symbols, eb_n0_db: $eb_n0_db}
  soft:    {block: demodulate, in: channel}
  decoder: {block: viterbi, in: soft}
  ber:     {block: bit_errors, in: {sent: source, received: decoder}}
  fer:     {block: frame_errors, in: {sent: source, test: decoder}}
sweep:
  code:
    uncoded: {symbols.in: source, decoder: {block: hard_decisions}}
    conv-140-64: {}
    conv-256-192:
      k: 192
      encoder.tail_biting: yes
      encoder.puncturing: [101, 110]
    ldpc-576-288:
      k: 288
      encoder: {block: ldpc_code, n: 576, k: 288}
      decoder: {block: min_sum}
    rs-255-223:
      k: 1784
      encoder: {block: long_rs_code}
      decoder: {block: long_rs_decoder}
    rs-and-conv:
      k: 1784
      outer: {block: long_rs_code, in: source}
      encoder.in: outer
      inner: {block: viterbi, in: soft}
      decoder: {block: long_rs_decoder, in: inner}
  eb_n0_db: [0, 1, 2, 3, 4, 5, 6]
columns: eb_n0_db
stop: {errors: 200, passes: 20}
labels:
  ber: Bit error rate
  fer: Block error rate
  eb_n0_db: Eb/N0 (dB)
  uncoded: No code
  conv-140-64: Convolutional (140,64)
  conv-256-192: Punctured (256,192)
  ldpc-576-288: LDPC (576,288)
  rs-255-223: RS(255,223)
  rs-and-conv: RS and convolutional
figures:
  bit-errors: {x: eb_n0_db, y: ber, y_scale: log}
  block-errors: {x: eb_n0_db, y: fer, y_scale: log}
finding: {metrics: ber, at: {eb_n0_db: 2}}
