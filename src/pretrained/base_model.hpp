#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "pretrained/architecture.hpp"
#include "pretrained/base_record.hpp"
#include "pretrained/chat_format.hpp"
#include "pretrained/hub.hpp"
#include "pretrained/safetensors.hpp"

namespace polymath {

/// A pretrained language model's files, fetched and checked. Its weights stay on disk.
class BaseModel : boost::noncopyable {
 public:
  /// Files that other programs want beside tokenizer.json.
  static constexpr std::array kCompanions = {"tokenizer_config.json", "special_tokens_map.json",
                                             "chat_template.jinja", "vocab.json", "merges.txt"};

  /// If a run has `recorded` its base, this opens that one and refuses any other.
  BaseModel(const std::string& folder_or_name, const std::string& revision, const BaseRecord& recorded = {});

  const ModelFiles& files() const { return files_; }
  const BaseRecord& record() const { return record_; }
  const Architecture& architecture() const { return architecture_; }
  const Bpe& tokenizer() const { return tokenizer_; }
  const ChatFormat& chat() const { return chat_; }

  const StoredTensor& tensor(const std::string& name, const Shape& shape) const;

 private:
  std::vector<Path> fetch_weights();

  ModelFiles files_;
  Architecture architecture_;
  Bpe tokenizer_;
  ChatFormat chat_;
  std::map<std::string, StoredTensor> tensors_;
  BaseRecord record_;
};

}  // namespace polymath
