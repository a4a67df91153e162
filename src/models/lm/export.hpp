#pragma once

#include <string>

#include "models/lm/model.hpp"

namespace polymath::lm {

/// Fills a folder with the model as transformers reads it, with merged weights. `adapter/` gets LoRA's
/// factors as PEFT reads them.
void write_pretrained(const LanguageModel& model, const Path& folder);

/// A line of JSON with the prompt for a context, and what fills each reference that its answer may hold.
std::string describe_prompt(const LanguageModel& model, const Context& context);

/// As a safetensors file.
void write_tensors(const Path& file, const std::map<std::string, Tensor>& tensors);

}  // namespace polymath::lm
