#include "training/warm_start.hpp"

#include <fmt/ranges.h>

#include <map>

#include "common/log.hpp"
#include "inference/model_file.hpp"

namespace polymath {
namespace {

void copy_shared_rows(const Parameter& from, const Parameter& to, const std::vector<std::string>& from_names,
                      const std::vector<std::string>& to_names) {
  std::map<std::string_view, int64_t> known;
  for (const std::string& name : from_names) known.emplace(name, known.size());
  std::vector<int64_t> sources, targets;
  for (int64_t row = 0; row < std::ssize(to_names); ++row) {
    if (!known.contains(to_names[row])) continue;
    sources.push_back(known.at(to_names[row]));
    targets.push_back(row);
  }
  to.value().index_copy_(0, Ids(targets).tensor(), from.value().index_select(0, Ids(sources).tensor()));
}

}  // namespace

void start_from(const Path& earlier_run, const Configuration& configuration, Model& model) {
  const ModelFile file(earlier_run);
  const std::string path = file.archive.path().string();
  if (file.identity.model != configuration.model_name)
    refuse("{}: is a run of {}, and this one is of {}", path, file.identity.model, configuration.model_name);
  std::vector<std::string> changes = configuration.keys.changes_since(file.identity.settings);
  std::erase_if(changes, [](const std::string& change) { return !change.starts_with("model."); });

  // Built as this run is, it loads only if the settings that differ leave the shapes alone.
  std::shared_ptr<Model> earlier;
  try {
    earlier = file.load(configuration.model);
  } catch (const InputError& error) {
    if (changes.empty()) throw;
    refuse("{}: its weights do not fit this model: {}", path, fmt::join(changes, "; "));
  }
  std::map<std::string, const Parameter*> sources;
  for (const Parameter& parameter : earlier->parameters().all())
    sources[earlier->meaning_of(parameter).name] = &parameter;
  for (const Parameter& parameter : model.parameters().all()) {
    const auto [name, rows] = model.meaning_of(parameter);
    const auto source = sources.find(name);
    if (source == sources.end()) continue;
    if (rows.empty()) {
      parameter.value().copy_(source->second->value());
    } else {
      copy_shared_rows(*source->second, parameter, earlier->meaning_of(*source->second).rows, rows);
    }
  }
  log::info("starting from the weights of {}", path);
  if (!changes.empty())
    log::warn("its weights were trained with other settings: {}", fmt::join(changes, "; "));
}

}  // namespace polymath
