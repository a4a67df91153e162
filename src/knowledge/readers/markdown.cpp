#include "knowledge/readers/markdown.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "common/text.hpp"

namespace polymath::markdown {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool consists_of(std::string_view line, std::string_view letters) {
  return !line.empty() && line.find_first_not_of(letters) == kNone;
}

/// Finds the marks of emphasis, code and links in one pass. An unpaired mark is text, as in "4* hotel".
class InlineMarks {
 public:
  explicit InlineMarks(std::string_view text) : text_(text), hidden_(text.size()) {
    for (size_t offset = 0; offset < text.size();) offset = read(offset);
  }

  std::string visible() const {
    std::string text;
    for (size_t offset = 0; offset < text_.size(); ++offset) {
      if (!hidden_[offset] || text_[offset] == '\n') text += text_[offset];
    }
    return text;
  }

 private:
  /// A space beyond either end.
  unsigned char at(size_t offset) const { return offset < text_.size() ? text_[offset] : ' '; }
  void hide(size_t begin, size_t length) {
    std::fill_n(hidden_.begin() + static_cast<int64_t>(begin), length, true);
  }

  /// Returns the next offset to read.
  size_t read(size_t offset) {
    const char letter = text_[offset];
    if (letter == '\\' && std::ispunct(at(offset + 1)) != 0) {
      hide(offset, 1);
      return offset + 2;
    }
    if (letter == '[') label_ = offset;
    if (letter == ']' && at(offset + 1) == '(' && label_ != kNone) return read_link(offset);
    if (letter != '*' && letter != '_' && letter != '`') return offset + 1;
    const std::string_view mark = text_.substr(offset, text_.find_first_not_of(letter, offset) - offset);
    return letter == '`' ? read_code(offset, mark) : read_emphasis(offset, mark);
  }

  size_t read_link(size_t offset) {
    size_t end = offset + 1;
    for (int depth = 0; end < text_.size(); ++end) {
      depth += text_[end] == '(' ? 1 : text_[end] == ')' ? -1 : 0;
      if (depth == 0) break;
    }
    if (end == text_.size()) return end;
    const size_t image = at(label_ - 1) == '!' ? 1 : 0;
    hide(label_ - image, 1 + image);
    hide(offset, end + 1 - offset);
    label_ = kNone;
    return end + 1;
  }

  size_t read_code(size_t offset, std::string_view mark) {
    const size_t end = mark.size() <= 3 ? text_.find(mark, offset + mark.size()) : kNone;
    if (end == kNone) return offset + mark.size();
    hide(offset, mark.size());
    hide(end, mark.size());
    return end + mark.size();
  }

  size_t read_emphasis(size_t offset, std::string_view mark) {
    const size_t end = offset + mark.size();
    const auto may_stand_between = [&](unsigned char inside, unsigned char outside) {
      const bool in_word = std::isalnum(outside) != 0 || (mark[0] == '_' && outside >= 0x80);
      return std::isspace(inside) == 0 && !in_word;
    };
    const auto opener = open_.find(mark);
    if (opener != open_.end() && may_stand_between(at(offset - 1), at(end))) {
      hide(opener->second, mark.size());
      hide(offset, mark.size());
      open_.erase(opener);
    } else if (may_stand_between(at(end), at(offset - 1))) {
      open_[mark] = offset;
    }
    return end;
  }

  std::string_view text_;
  std::vector<bool> hidden_;
  std::map<std::string_view, size_t> open_;
  size_t label_ = kNone;
};

/// Zero unless the line is like "## Heading".
size_t level_of(std::string_view line) {
  const size_t level = line.find_first_not_of('#');
  return level <= 6 && (line[level] == ' ' || line[level] == '\t') ? level : 0;
}

std::string_view without_bullets(std::string_view line) {
  while (line.starts_with('>')) line = trim(line.substr(1));
  return line.starts_with("- ") || line.starts_with("* ") || line.starts_with("+ ") ? trim(line.substr(2))
                                                                                    : line;
}

class BlockParser {
 public:
  BlockParser(std::string_view text, Markup markup) : rest_(text), markup_(markup) {}

  std::vector<Block> run() && {
    if (markup_ == Markup::kAll) read_front_matter();
    while (!rest_.empty()) markup_ == Markup::kAll ? read(next_line()) : read_plain();
    end_paragraph();
    return std::move(blocks_);
  }

 private:
  std::string_view next_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++line_;
    return trim(line);
  }

  void read_front_matter() {
    const std::string_view first_key = rest_.substr(0, rest_.find_first_of(" \n", 4));
    if (!rest_.starts_with("---\n") || !first_key.ends_with(':') || rest_.find("\n---") == kNone) return;
    next_line();
    for (std::string_view line = next_line(); !line.starts_with("---"); line = next_line()) {
      if (!line.starts_with("title:")) continue;
      line = trim(line.substr(6));
      if (line.size() > 1 && (line[0] == '"' || line[0] == '\'')) line = line.substr(1, line.size() - 2);
      add({std::string(line), line_, 1});
    }
  }

  void read_plain() {
    const std::string_view written = rest_.substr(0, rest_.find('\n'));
    const std::string_view line = next_line();
    if (markup_ == Markup::kOpeningHeading && level_of(line) > 0 && blocks_.empty() &&
        paragraph_.text.empty()) {
      read_heading(line);
      return;
    }
    if (paragraph_.text.empty()) paragraph_.line = line_;
    paragraph_.text.append(written).push_back('\n');
    if (line.empty()) end_paragraph();
  }

  void read(std::string_view line) {
    if (line.empty()) {
      end_paragraph();
    } else if (level_of(line) > 0) {
      read_heading(line);
    } else if (line.starts_with("~~~") ||
               (line.starts_with("```") && line.find("```", line.find_first_not_of('`')) == kNone)) {
      read_code(line.substr(0, line.find_first_not_of(line[0])));
    } else if (line.starts_with("<!--")) {
      skip_comment(line);
    } else if (consists_of(line, "=-*_|: ")) {
      // A rule, which makes a heading of a single line above it.
      if (paragraph_.line == line_ - 1)
        paragraph_.level = consists_of(line, "=") ? 1 : consists_of(line, "-") ? 2 : 0;
      end_paragraph();
    } else {
      add_line(without_bullets(line));
    }
  }

  void read_heading(std::string_view line) {
    end_paragraph();
    const size_t level = level_of(line);
    const size_t last = line.find_last_not_of('#');
    if (line[last] == ' ') line = line.substr(0, last);  // closing marks, but not that of "C#"
    paragraph_ = {std::string(line.substr(level)), line_, level};
    end_paragraph();
  }

  void read_code(std::string_view fence) {
    end_paragraph();
    Block code{.line = line_ + 1};
    while (!rest_.empty()) {
      const std::string_view line = next_line();
      if (line.starts_with(fence)) break;
      code.text.append(line).push_back('\n');
    }
    add(code);
  }

  void skip_comment(std::string_view line) {
    end_paragraph();
    while (line.find("-->") == kNone && !rest_.empty()) line = next_line();
    if (const size_t end = line.find("-->"); end != kNone) add_line(trim(line.substr(end + 3)));
  }

  void add_line(std::string_view line) {
    if (paragraph_.text.empty()) paragraph_.line = line_;
    if (!line.empty() || !paragraph_.text.empty()) paragraph_.text.append(line).push_back('\n');
  }

  void end_paragraph() {
    if (markup_ == Markup::kAll) paragraph_.text = InlineMarks(paragraph_.text).visible();
    add(std::exchange(paragraph_, {}));
  }

  void add(const Block& block) {
    const std::string_view text = trim(block.text);
    const std::string lead = block.text.substr(0, text.empty() ? kNone : block.text.find(text));
    gap_ += lead;
    if (text.empty()) return;
    const int64_t line = block.line + std::ranges::count(lead, '\n');
    if (markup_ == Markup::kAll) gap_ = line > last_line_ + 1 ? "\n\n" : "\n";
    last_line_ = line + std::ranges::count(text, '\n');
    blocks_.push_back({std::string(text), line, block.level,
                       std::exchange(gap_, block.text.substr(lead.size() + text.size()))});
  }

  std::string_view rest_;
  Markup markup_;
  int64_t line_ = 0;
  Block paragraph_;
  int64_t last_line_ = 0;  ///< of the last block
  std::string gap_;        ///< since then
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> parse(std::string_view text, Markup markup) { return BlockParser(text, markup).run(); }

}  // namespace polymath::markdown
