title: PocketSphinx with 20 ms packets of sound lost
vars:
  corpus: synthetic
  loss: 0.1
nodes:
  speech:   {block: corpus, source: $corpus, rate: 16000}
  channel:  {block: erasure, in: speech.audio, p: $loss, packet_ms: 20}
  conceal:  {block: repeat_pitch, in: channel}
  heard:    {block: pocket_sphinx, in: conceal}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  loss: [0, 0.1, 0.2]
  receiver:
    silence: {heard.in: channel}
    repeat: {}
