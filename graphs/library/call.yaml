# It needs the extra `neural`, and downloads the model and the corpus once.
# Bursts take whole packets, so the gaps in the speech last `burst_ms` on average.
title: Word errors of a pretrained recognizer behind Opus, with bursts of loss
vars:
  corpus: librispeech
  model: facebook/wav2vec2-base-960h
  language: en
  bitrate: 16000
  burst_ms: 80
  loss: 0.1
nodes:
  speech:  {block: corpus, source: $corpus, rate: 16000}
  encoder: {block: opus_encoder, in: speech.audio, bitrate: $bitrate}
  channel: {block: gilbert, in: encoder, loss: $loss, burst_ms: $burst_ms, packet_ms: 20}
  buffer:  {block: jitter_buffer, in: channel}
  decoder: {block: opus_decoder, in: buffer}
  heard:   {block: pretrained_recognizer, in: decoder, model: $model, language: $language}
  wer:     {block: wer, in: {reference: speech.words, test: heard}, language: $language}
sweep:
  loss: [0, 0.05, 0.1, 0.2]
  receiver:
    silence: {decoder.conceal: silence}
    plc:     {}
    masked:  {heard.masked: yes}
    best:
      heard:
        block: adapted_recognizer
        in: {audio: decoder, clean: speech.audio}
        model: $model
        language: $language
        train: {channel.loss: [0.15, 0.2, 0.25, 0.3]}
columns: loss
labels:
  wer: Word errors
  loss: Share of packets lost
  silence: Silence in the gaps
  plc: Opus's concealment
  masked: Lost frames masked
  best: Trained adapter (ours)
figures:
  word-errors: {x: loss, y: wer, y_scale: linear, y_limits: [0, null]}
finding: {at: {loss: [0.05, 0.1, 0.2]}}
