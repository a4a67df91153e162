#include "cli/arguments.hpp"

#include <boost/program_options.hpp>

#include <iostream>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace po = boost::program_options;

Arguments& Arguments::add(const char* name, const std::string& usage, const Value* value, const char* help) {
  usage_ += " " + usage;
  named_.add_options()(name, value, help);
  return *this;
}

Arguments& Arguments::add_positional(const char* name, bool is_optional, const Value* value,
                                     const std::string& help) {
  usage_ += is_optional ? fmt::format(" [{}]", name) : fmt::format(" {}", name);
  positional_help_ += fmt::format("  {:<10}{}\n", name, help);
  unnamed_.add_options()(name, value);
  positions_.add(name, 1);
  if (!is_optional) required_positions_.emplace_back(name);
  return *this;
}

void Arguments::parse() {
  named_.add_options()("help,h", "show this text");
  const std::string usage = fmt::format("Usage: polymath {}{}", command_, usage_);
  po::options_description all;
  all.add(named_).add(unnamed_);
  try {
    // Abbreviations would stop working as soon as a new option shared their prefix.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;  // NOLINT
    po::variables_map values;
    po::store(po::command_line_parser(words_).options(all).positional(positions_).style(style).run(), values);
    if (values.contains("help")) {
      std::cout << usage << "\n\n" << summary_ << "\n\n" << positional_help_ << named_;
      throw HelpShown();
    }
    for (const std::string& placeholder : required_positions_) {
      if (!values.contains(placeholder)) refuse("{} is missing\n{}", placeholder, usage);
    }
    po::notify(values);
  } catch (const po::unknown_option& error) {
    std::vector<std::string_view> names;
    for (const auto& option : named_.options()) names.emplace_back(option->long_name());
    refuse("unknown option {}; the nearest known one is '--{}'\n{}", quote(error.get_option_name()),
           nearest(error.get_option_name(), names), usage);
  } catch (const po::error& error) {
    refuse("{}\n{}", error.what(), usage);
  }
}

}  // namespace polymath
