#include "models/lm/export.hpp"

#include "common/lines.hpp"

namespace polymath::lm {
namespace {

constexpr std::string_view kModelCard = R"(# A grounded dialogue model

Polymath fine-tuned this model from `{}`, whose licence applies.

It states facts by reference. It writes `{{A price}}` where the price of the prompt's row A belongs, and your code must
put the value in its place. `polymath export --data` writes prompts in the form that it was trained on, each with the
values of its references. Use their `input_ids`, in which no user's text is a special token.
The `docs/lm.md` of Polymath has that form, and the code that fills an answer.
)";

void write_computed(const Path& file, const std::map<std::string, Shape>& shapes,
                    const std::function<Tensor(const std::string&)>& compute) {
  Tensor host;
  polymath::write_tensors(file, shapes, [&](const std::string& name) {
    host = compute(name).detach().cpu().contiguous();
    return std::string_view(static_cast<const char*>(host.data_ptr()), host.nbytes());
  });
}

/// The base's, but for the type of the weights and the token that ends an answer.
std::string configuration_of(const BaseModel& base, int32_t stop) {
  const Path file = base.files().find("config.json").value_or("");
  const JsonDocument original(read_file(file, kLongestLine), file.string());
  JsonObject json;
  for (const Json& member : original.root().members()) {
    if (member.key() != "dtype" && member.key() != "torch_dtype" && member.key() != "eos_token_id")
      json.add_json(member.key(), member.dump());
  }
  return json.add("torch_dtype", "float32").add("eos_token_id", stop).text();
}

void write_adapter(const LanguageModel& model, const Path& folder) {
  const BaseRecord& base = model.base().record();
  const std::vector<std::string> modules = {"q_proj",    "k_proj",  "v_proj",   "o_proj",
                                            "gate_proj", "up_proj", "down_proj"};
  JsonObject json;
  json.add("peft_type", "LORA")
      .add("task_type", "CAUSAL_LM")
      .add("base_model_name_or_path", base.base.value_or(""));
  if (base.base_revision) json.add("revision", *base.base_revision);
  json.add("r", model.config().lora_rank)
      .add("lora_alpha", model.config().lora_alpha)
      .add("target_modules", modules);
  write_file(folder / "adapter_config.json", json.text() + "\n");
  write_tensors(folder / "adapter_model.safetensors",
                model.network().weights().split(model.parameters().values()));
}

}  // namespace

void write_tensors(const Path& file, const std::map<std::string, Tensor>& tensors) {
  std::map<std::string, Shape> shapes;
  for (const auto& [name, tensor] : tensors) shapes[name] = tensor.sizes().vec();
  write_computed(file, shapes, [&](const std::string& name) { return tensors.at(name); });
}

void write_pretrained(const LanguageModel& model, const Path& folder) {
  const BaseModel& base = model.base();
  const WeightTable& weights = model.network().weights();
  write_computed(folder / "model.safetensors", weights.shapes(),
                 [&](const std::string& name) { return weights.merged(name); });
  if (model.config().tuning == "lora") write_adapter(model, folder / "adapter");

  const int32_t stop = base.chat().footer().front();
  write_file(folder / "config.json", configuration_of(base, stop) + "\n");
  write_file(folder / "generation_config.json",
             JsonObject().add("eos_token_id", stop).add("pad_token_id", stop).text() + "\n");
  write_file(folder / "README.md", fmt::format(kModelCard, Path(base.files().name()).filename().string()));
  const auto copy = [&](const char* name) {
    if (const auto file = base.files().find(name)) copy_whole(*file, folder / name);
  };
  copy("tokenizer.json");
  std::ranges::for_each(BaseModel::kCompanions, copy);
}

std::string describe_prompt(const LanguageModel& model, const Context& context) {
  const Prompt prompt = model.prompter().prompt_for(context);
  JsonObject references;
  for (const auto& [key, words] : prompt.references.fills()) {
    references.add(key, JsonObject()
                            .add("text", model.detokenize(words, context).text)
                            .add("source", source_of(words.front().origin, context)));
  }
  JsonObject documents;
  for (const auto& [document, text, bytes] : prompt.references.quotables()) {
    documents.add(document.label, JsonObject()
                                      .add("shown", text)
                                      .add("text", model.base().tokenizer().normalize(joined(document.words)))
                                      .add("source", source_of(document.words.front().origin, context)));
  }
  return JsonObject()
      .add("id", context.dialogue_id)
      .add("turn", context.turn())
      .add("prompt", model.base().tokenizer().decode(prompt.tokens))
      .add("input_ids", prompt.tokens)
      .add("references", references)
      .add("documents", documents)
      .text();
}

}  // namespace polymath::lm
