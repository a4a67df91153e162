polymath_library(models
  history.cpp layers.cpp pretraining.cpp word_model.cpp
  kokhan/collate.cpp kokhan/graph.cpp kokhan/heat_maps.cpp kokhan/model.cpp kokhan/search.cpp
  mske/collate.cpp mske/heat_maps.cpp mske/model.cpp mske/reader.cpp mske/search.cpp mske/sources.cpp
  weave/batch.cpp weave/copy_state.cpp weave/encoder_input.cpp weave/heat_maps.cpp weave/model.cpp
  weave/network.cpp weave/row_features.cpp weave/search.cpp weave/symbols.cpp
  PUBLIC polymath::ops polymath::pretrained polymath::samples
  PRIVATE polymath::lm)

polymath_library(lm
  bert/encoder.cpp
  lm/briefing.cpp lm/export.cpp lm/facts.cpp lm/filling.cpp lm/grammar.cpp lm/lookup_search.cpp lm/marking.cpp
  lm/model.cpp lm/network.cpp lm/notation.cpp lm/prompter.cpp lm/references.cpp lm/search.cpp lm/weights.cpp
  PUBLIC polymath::models)
