polymath_library(models
  layers.cpp pretraining.cpp recipe.cpp targets.cpp
  kokhan/collate.cpp kokhan/graph.cpp kokhan/model.cpp kokhan/recipe.cpp kokhan/search.cpp
  mske/collate.cpp mske/model.cpp mske/padded.cpp mske/reader.cpp mske/recipe.cpp
  mske/search.cpp mske/sources.cpp
  PUBLIC polymath::ops polymath::sharding)
