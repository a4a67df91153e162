polymath_library(models
  layers.cpp pretraining.cpp recipe.cpp targets.cpp
  kokhan/collate.cpp kokhan/graph.cpp kokhan/heat_maps.cpp kokhan/model.cpp kokhan/recipe.cpp kokhan/search.cpp
  mske/collate.cpp mske/heat_maps.cpp mske/model.cpp mske/padded.cpp mske/reader.cpp mske/recipe.cpp
  mske/search.cpp mske/sources.cpp
  weave/batch.cpp weave/heat_maps.cpp weave/history.cpp weave/model.cpp weave/network.cpp weave/recipe.cpp
  weave/row_clues.cpp weave/scene.cpp weave/search.cpp weave/symbols.cpp weave/trail.cpp
  PUBLIC polymath::ops polymath::sharding)
