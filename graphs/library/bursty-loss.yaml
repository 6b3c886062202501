# Table 3b of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
title: Word accuracy with bursts of frame loss
vars:
  corpus: synthetic
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  channel:  {block: gilbert, in: plp, p_gb: 0.025, p_bg: 0.2}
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
    drop:   {conceal: {block: drop}}
    binary: {conceal: {block: binary}, dynamic.rule: received}
    repeat: {}
    rho:    {conceal.weights: rho}
columns: bursts
stop: {passes: 4}
