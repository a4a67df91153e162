#pragma once

#include <fmt/core.h>

#include <ostream>
#include <string>
#include <vector>

// Every model and every ablation, tiny.
#include "configuration/configuration.hpp"
#include "models/model.hpp"

namespace polymath {

inline constexpr std::string_view kMske =
    "[model]\nname='mske'\nword=8\nentity=4\nposition=2\nhidden=8\nreadout=6\ngenerator=10\ndropout=0.2\n";
inline constexpr std::string_view kKokHan = "[model]\nname='kokhan'\nhidden=8\nheads=2\n";
inline constexpr std::string_view kWeave = "[model]\nname='weave'\nhidden=8\nheads=2\nmembers=2\n";

inline std::shared_ptr<Model> build_model(std::string_view toml, const Lexicon& lexicon) {
  auto model = Configuration(std::string(toml), "test").model.build(lexicon);
  model->parameters().initialize(1);
  return model;
}

struct Variant {
  std::string name;
  std::string toml;
  friend void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }
};

inline std::vector<Variant> variants() {
  std::vector<Variant> all = {
      {"mske", std::string(kMske)}, {"kokhan", std::string(kKokHan)}, {"weave", std::string(kWeave)}};
  for (const char* key :
       {"triples", "texts", "infoboxes", "context_copy", "dynamic_vocabulary", "multi_reference_generation",
        "multi_reference_selection", "knowledge_copy", "knowledge_attention"}) {
    all.push_back({fmt::format("mske_no_{}", key), fmt::format("{}{}=false", kMske, key)});
  }
  all.push_back(
      {"mske_base", fmt::format("{}triples=false\ntexts=false\ninfoboxes=false\ncontext_copy=false", kMske)});
  for (const char* key : {"intra_edges", "inter_edges", "dialogue_edges"}) {
    all.push_back({fmt::format("kokhan_no_{}", key), fmt::format("{}{}=false", kKokHan, key)});
  }
  all.push_back({"kokhan_homogeneous", fmt::format("{}homogeneous=true", kKokHan)});
  all.push_back({"kokhan_no_layers", fmt::format("{}layers=0", kKokHan)});
  for (const char* key : {"mentions", "overlap", "numbers", "links", "empty_cells", "graph", "trail"})
    all.push_back({fmt::format("weave_no_{}", key), fmt::format("{}{}=false", kWeave, key)});
  return all;
}

}  // namespace polymath
