#include "pretrained/base_model.hpp"

#include <set>
#include <sstream>

#include "common/errors.hpp"
#include "pretrained/sha256.hpp"

namespace polymath {
namespace {

Bpe read_tokenizer(const Path& path) {
  const JsonDocument json = read_model_json(path);
  return Bpe(json.root());
}

/// The hub's cache names a large file by its hash.
std::string checked_sha256(const Path& file) {
  std::string digest = sha256_of(open_input(file));
  const Path blob = canonical(file);
  if (is_hexadecimal(blob.filename().string(), kSha256Digits) && blob.filename() != digest)
    refuse("{}: is damaged. Delete {}, and it is fetched again.", file.string(), blob.string());
  return digest;
}

}  // namespace

BaseModel::BaseModel(const std::string& folder_or_name, const std::string& revision,
                     const BaseRecord& recorded)
    : files_(folder_or_name,
             folder_or_name == recorded.base ? recorded.base_revision.value_or(revision) : revision),
      architecture_(files_.require("config.json")),
      tokenizer_(read_tokenizer(files_.require("tokenizer.json"))),
      chat_(tokenizer_, files_.name()) {
  if (tokenizer_.size() > architecture_.vocabulary) {
    refuse("{}: its tokenizer has {} tokens, but vocab_size is {}", files_.name(), tokenizer_.size(),
           architecture_.vocabulary);
  }
  std::string digests = checked_sha256(files_.require("config.json")) + "\n" +
                        checked_sha256(files_.require("tokenizer.json")) + "\n";
  for (const Path& file : fetch_weights()) {
    tensors_.merge(list_tensors(file));
    digests += checked_sha256(file) + "\n";
  }

  record_ = {files_.name(), std::nullopt, sha256_of(std::istringstream(digests))};
  if (!files_.commit().empty()) record_.base_revision = files_.commit();
  if (recorded.base_sha256 && recorded.base_sha256 != record_.base_sha256) {
    refuse("{}: its files are not those that the run was trained on, which were {}'s with the hash {}",
           files_.name(), recorded.base.value_or(""), *recorded.base_sha256);
  }
}

std::vector<Path> BaseModel::fetch_weights() {
  const std::string index_name = "model.safetensors.index.json";
  // Before the weights, so that a cache that has those needs nothing more.
  if (!files_.find(index_name) && !files_.find("model.safetensors")) {
    for (const char* file : kCompanions) files_.fetch(file);
  }
  if (!files_.find(index_name) && (files_.fetch("model.safetensors") || !files_.fetch(index_name)))
    return {files_.require("model.safetensors")};
  const JsonDocument index = read_model_json(files_.require(index_name));
  std::set<std::string> names;
  for (const Json& entry : index.root().at("weight_map").members()) names.insert(entry.string());
  std::vector<Path> shards;
  shards.reserve(names.size());
  for (const std::string& name : names) shards.push_back(files_.require(name));
  return shards;
}

const StoredTensor& BaseModel::tensor(const std::string& name, const Shape& shape) const {
  return checked_tensor(tensors_, name, shape, files_.name());
}

}  // namespace polymath
