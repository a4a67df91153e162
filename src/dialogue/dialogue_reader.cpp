#include "dialogue/dialogue_reader.hpp"

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/text.hpp"
#include "dialogue/jsonl.hpp"

namespace polymath {

bool DialogueFiles::takes(size_t file, size_t dialogue) const {
  // A log may have grown since it was split.
  return taken.empty() || (dialogue < taken[file].size() && taken[file][dialogue]);
}

std::string DialogueFiles::name() const {
  return (paths.size() == 1 ? paths.front() : paths.front().parent_path()).string();
}

int64_t DialogueFiles::bytes() const {
  uintmax_t total = 0;
  for (const Path& path : paths) total += is_regular_file(path) ? file_size(path) : 0;
  return static_cast<int64_t>(total);
}

Dialogue DialogueLine::parse() const {
  const JsonDocument json(text, file->string(), number);
  return parse_dialogue(json.root(), default_id);
}

std::optional<DialogueLine> DialogueReader::next() {
  for (;;) {
    const Path& path = files_.paths[file_];
    while (const auto text = lines_.next()) {
      if (!files_.takes(file_, dialogues_in_file_++)) continue;
      // Not the line's number, which blank lines would change.
      const std::string prefix = files_.paths.size() > 1 ? path.stem().string() : "";
      return DialogueLine{&path, lines_.number(), std::string(*text),
                          fmt::format("{}#{}", prefix, dialogues_in_file_)};
    }
    if (file_ + 1 == files_.paths.size()) return std::nullopt;
    earlier_bytes_ += lines_.bytes_read();
    lines_ = LineReader(files_.paths[++file_]);
    dialogues_in_file_ = 0;
  }
}

void UniqueIds::add(std::string_view id, const DialogueLine& line) {
  const auto [first, is_new] = places_.try_emplace(mix(0, id), line.file, line.number);
  if (is_new) return;
  const auto [file, number] = first->second;
  refuse("{}:{}: the id {} is repeated from line {}{}", line.file->string(), line.number, quote(id), number,
         file == line.file ? "" : " of " + file->string());
}

}  // namespace polymath
