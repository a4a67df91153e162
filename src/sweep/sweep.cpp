#include "sweep/sweep.hpp"

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath::sweep {

std::string Trial::to_json() const {
  JsonObject json;
  json.add("variant", variant).add("seed", seed).add("name", name).add("objection", error);
  json.add("pack", pack.string()).add("fingerprint", fingerprint).add("split", split);
  json.add("vectors", vectors.string()).add("min_tables", data.min_tables).add("max_tables", data.max_tables);
  return json.text();
}

Trial Trial::from_json(const Json& json) {
  return {.variant = json.at("variant").string(),
          .seed = json.at("seed").integer(),
          .name = json.at("name").string(),
          .error = json.at("objection").string(),
          .pack = json.at("pack").string(),
          .fingerprint = json.at("fingerprint").string(),
          .split = json.at("split").string(),
          .vectors = json.at("vectors").string(),
          .data = {json.at("min_tables").integer(), json.at("max_tables").integer()}};
}

std::vector<std::string> Sweep::variants() const {
  std::vector<std::string> names;
  for (const Trial& trial : trials) {
    if (names.empty() || names.back() != trial.variant) names.push_back(trial.variant);
  }
  return names;
}

void Sweep::refuse_unknown_baseline(std::string_view place) const {
  const std::vector<std::string> names = variants();
  const std::vector<std::string_view> known(names.begin(), names.end());
  if (std::ranges::count(known, baseline) == 0)
    refuse("{}: no variant is named {}; the nearest is '{}'", place, quote(baseline),
           nearest(baseline, known));
}

void Sweep::save() const {
  std::vector<std::string> all;
  all.reserve(trials.size());
  for (const Trial& trial : trials) all.push_back(trial.to_json());
  write_file(record_in(folder),
             JsonObject().add("baseline", baseline).add_json("trials", json_array(all)).text() + "\n");
}

Sweep Sweep::load(const Path& folder) {
  const auto text = read_if_present(record_in(folder));
  if (!text) refuse("{}: holds no sweep; give the folder that the sweep was run into", folder.string());
  const JsonDocument json(*text, record_in(folder).string());
  Sweep sweep{folder, json.root().at("baseline").string()};
  for (const Json& trial : json.root().at("trials").items()) sweep.trials.push_back(Trial::from_json(trial));
  if (sweep.trials.empty()) json.root().refuse("has no trial");
  return sweep;
}

Path find_folder(const Path& name) {
  const Path folder = default_folder(name);
  std::error_code unreadable;
  const bool is_name =
      !name.has_parent_path() && !is_directory(name, unreadable) && is_directory(folder, unreadable);
  return is_name || name.extension() == ".toml" ? folder : name;
}

}  // namespace polymath::sweep
