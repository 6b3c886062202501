# Table 3a of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
title: Word accuracy with independent frame loss
vars:
  corpus: synthetic
  loss: 0.3
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  channel:  {block: erasure, in: plp, p: $loss}
  centre:   {block: normalize, in: channel}
  conceal:  {block: repeat, in: centre}
  dynamic:  {block: deltas, in: conceal}
  heard:    {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  loss: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
  receiver:
    drop:   {conceal: {block: drop}}
    binary: {conceal: {block: binary}, dynamic.rule: received}
    repeat: {}
    rho:    {conceal.weights: rho}
columns: loss
stop: {passes: 4}
