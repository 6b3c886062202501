# Table 3b of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
title: Word accuracy with bursts of frame loss
vars:
  corpus: synthetic
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  channel:  {block: gilbert, in: plp, p_gb: 0.025, p_bg: 0.2, p_good: 0.1, p_bad: 0.8}
  centre:   {block: normalize, in: channel}
  conceal:  {block: repeat, in: centre}
  dynamic:  {block: deltas, in: conceal}
  heard:    {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  bursts:  # P_GB / P_BG in percent, from Table 2
    2.5/20: {channel.p_gb: 0.025, channel.p_bg: 0.2}
    2.5/15: {channel.p_gb: 0.025, channel.p_bg: 0.15}
    5/20:   {channel.p_gb: 0.05, channel.p_bg: 0.2}
    2.5/10: {channel.p_gb: 0.025, channel.p_bg: 0.1}
    1.25/5: {channel.p_gb: 0.0125, channel.p_bg: 0.05}
    5/15:   {channel.p_gb: 0.05, channel.p_bg: 0.15}
    10/20:  {channel.p_gb: 0.1, channel.p_bg: 0.2}
    5/10:   {channel.p_gb: 0.05, channel.p_bg: 0.1}
  receiver:
    drop:    {conceal: {block: drop}}
    binary:  {conceal: {block: binary}, dynamic.rule: received}
    repeat:  {}
    rho:     {conceal.weights: rho}
    nearest: {conceal: {block: nearest}, dynamic: {block: deltas, width: 2, rule: filled}}
    linear:  {conceal: {block: linear}, dynamic: {block: deltas, width: 2, rule: filled}}
    best:    {dynamic: {block: reconstruct, in: centre}}
columns: bursts
stop: {passes: 4}
published:
  source: Bernard and Alwan, Table 3b
  corpus: Aurora-2
  metric: accuracy
  axes: [bursts, receiver]
  values:
    2.5/20: {drop: 90.68, binary: 97.35, repeat: 97.41, rho: 98.07}
    2.5/15: {drop: 87.04, binary: 96.27, repeat: 96.41, rho: 97.55}
    5/20:   {drop: 85.79, binary: 96.20, repeat: 96.77, rho: 97.84}
    2.5/10: {drop: 81.67, binary: 94.53, repeat: 94.42, rho: 97.37}
    1.25/5: {drop: 80.07, binary: 93.69, repeat: 93.27, rho: 97.03}
    5/15:   {drop: 79.33, binary: 95.06, repeat: 94.35, rho: 97.15}
    10/20:  {drop: 74.70, binary: 94.85, repeat: 93.83, rho: 96.87}
    5/10:   {drop: 69.85, binary: 92.82, repeat: 92.11, rho: 96.09}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  bursts: Channel, P_GB/P_BG (%)
  drop: Frames dropped
  binary: Binary WVR
  repeat: Repetition
  rho: ρ-WVR
  nearest: Nearest frame
  linear: Linear interpolation
  best: Reconstruction (ours)
figures:
  word-errors: {x: bursts, y: accuracy, errors: yes, y_scale: log, published: no, size: [7.2, 3.8]}
  beside-the-paper: {x: bursts, y: accuracy, errors: yes, y_scale: log, at: {receiver: [drop, rho]}}
