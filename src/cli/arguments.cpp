#include "cli/arguments.hpp"

#include <boost/program_options.hpp>

#include <iostream>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace po = boost::program_options;
namespace {

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

/// Paths go by way of a string, since a stream would read them only up to a space.
template <class T>
auto* value_for(T& field, const std::string& placeholder) {
  using Parsed = std::conditional_t<std::is_assignable_v<T&, std::string>, std::string, int64_t>;
  return po::value<Parsed>()->value_name(placeholder)->notifier([&field](const Parsed& value) {
    field = value;
  });
}

}  // namespace

struct Arguments::Parser {
  std::string command;
  std::string summary;
  std::vector<std::string> words;
  std::string usage;
  std::string positional_help;
  std::vector<std::string> required_positions;
  po::options_description named{"Options", 100};
  po::options_description unnamed;
  po::positional_options_description positions;

  std::string advice_for(const std::string& unknown) const {
    std::vector<std::string_view> names;
    for (const auto& option : named.options()) names.emplace_back(option->long_name());
    return fmt::format("unknown option {}; the nearest known one is '--{}'", quote(unknown),
                       nearest(unknown, names));
  }
};

Arguments::Arguments(std::string command, std::string summary, std::vector<std::string> words)
    : parser_(new Parser{std::move(command), std::move(summary), std::move(words)}) {}

Arguments::~Arguments() = default;

template <class T>
Arguments& Arguments::required(const std::string& name, const std::string& placeholder, T& field,
                               const std::string& help) {
  parser_->usage += fmt::format(" --{} {}", name, placeholder);
  parser_->named.add_options()(name.c_str(), value_for(field, placeholder)->required(), help.c_str());
  return *this;
}

template <class T>
Arguments& Arguments::optional(const std::string& name, const std::string& placeholder, T& field,
                               const std::string& help) {
  parser_->usage += fmt::format(" [--{} {}]", name, placeholder);
  parser_->named.add_options()(name.c_str(), value_for(field, placeholder), help.c_str());
  return *this;
}

template <class T>
Arguments& Arguments::positional(const std::string& placeholder, T& field, const std::string& help) {
  parser_->usage += kIsOptional<T> ? fmt::format(" [{}]", placeholder) : " " + placeholder;
  parser_->positional_help += fmt::format("  {:<10}{}\n", placeholder, help);
  parser_->unnamed.add_options()(placeholder.c_str(), value_for(field, placeholder));
  parser_->positions.add(placeholder.c_str(), 1);
  if (!kIsOptional<T>) parser_->required_positions.push_back(placeholder);
  return *this;
}

template <class T>
Arguments& Arguments::repeated(const std::string& name, const std::string& placeholder, std::vector<T>& field,
                               const std::string& help) {
  parser_->usage += fmt::format(" [--{} {}]...", name, placeholder);
  auto* value = po::value<std::vector<std::string>>()->value_name(placeholder);
  value->notifier([&field](const auto& words) { field.assign(words.begin(), words.end()); });
  parser_->named.add_options()(name.c_str(), value, help.c_str());
  return *this;
}

Arguments& Arguments::flag(const std::string& name, bool& field, const std::string& help) {
  parser_->usage += fmt::format(" [--{}]", name);
  parser_->named.add_options()(name.c_str(), po::bool_switch(&field), help.c_str());
  return *this;
}

std::vector<std::string> Arguments::words() const {
  std::vector<std::string> all = parser_->words;
  all.insert(all.begin(), parser_->command);
  return all;
}

void Arguments::parse() {
  Parser& parser = *parser_;
  parser.named.add_options()("help,h", "show this text");
  const std::string usage = fmt::format("Usage: polymath {}{}", parser.command, parser.usage);
  po::options_description all;
  all.add(parser.named).add(parser.unnamed);
  try {
    // Abbreviations would stop working as soon as a new option shared their prefix.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;  // NOLINT
    po::variables_map values;
    po::store(
        po::command_line_parser(parser.words).options(all).positional(parser.positions).style(style).run(),
        values);
    if (values.contains("help")) {
      std::cout << usage << "\n\n" << parser.summary << "\n\n" << parser.positional_help << parser.named;
      throw HelpShown();
    }
    for (const std::string& placeholder : parser.required_positions) {
      if (!values.contains(placeholder)) refuse("{} is missing\n{}", placeholder, usage);
    }
    po::notify(values);
  } catch (const po::unknown_option& error) {
    refuse("{}\n{}", parser.advice_for(error.get_option_name()), usage);
  } catch (const po::error& error) {
    refuse("{}\n{}", error.what(), usage);
  }
}

using Name = const std::string&;
template Arguments& Arguments::required(Name, Name, std::string&, Name);
template Arguments& Arguments::required(Name, Name, Path&, Name);
template Arguments& Arguments::optional(Name, Name, std::string&, Name);
template Arguments& Arguments::optional(Name, Name, int64_t&, Name);
template Arguments& Arguments::optional(Name, Name, std::optional<Path>&, Name);
template Arguments& Arguments::optional(Name, Name, std::optional<int64_t>&, Name);
template Arguments& Arguments::positional(Name, std::string&, Name);
template Arguments& Arguments::positional(Name, Path&, Name);
template Arguments& Arguments::positional(Name, std::optional<Path>&, Name);
template Arguments& Arguments::repeated(Name, Name, std::vector<std::string>&, Name);
template Arguments& Arguments::repeated(Name, Name, std::vector<Path>&, Name);

}  // namespace polymath
