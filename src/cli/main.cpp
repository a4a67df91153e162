#include <array>
#include <cstdio>

#include "cli/commands.hpp"
#include "common/installation.hpp"
#include "common/log.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  ExitStatus (*run)(Arguments&);
};

constexpr std::array kCommands = {
    Command{"import", "Turn a published corpus, or the synthetic demo, into JSON Lines.", import_command},
    Command{"pack", "Tokenize a corpus, retrieve each sample's knowledge and write an HDF5 pack.",
            pack_command},
    Command{"inspect", "Show what a pack holds, or how far a run has come.", inspect_command},
    Command{"fetch", "Download a pretrained model, for machines that have no network.", fetch_command},
    Command{"train", "Train a model, or resume its training.", train_command},
    Command{"chat", "Talk to a trained model, and see where each fact came from.", chat_command},
    Command{"generate", "Answer each sample of a split.", generate_command},
    Command{"evaluate", "Score a run's answers to a split, or mark its answers to your questions.",
            evaluate_command},
    Command{"export", "Write a fine-tuned language model as a Hugging Face folder.", export_command},
    Command{"sweep", "Run a study over settings and seeds, or show its status or results.", sweep_command},
    Command{"report", "Write one HTML page on a run or a sweep.", report_command},
};

std::string overview() {
  std::string text =
      fmt::format("Usage: polymath {}COMMAND [OPTIONS]\n\n", is_installed() ? "[-n RANKS] " : "");
  for (const Command& command : kCommands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text + "\n`polymath COMMAND --help` lists a command's options.\n" +
         "Configurations, examples, cluster scripts and the manual are in " + shipped_files().string();
}

/// An installed `polymath -n RANKS ...` is a checkout's `launch/run -n RANKS ...`.
[[noreturn]] void hand_to_launcher(std::vector<std::string> words) {
  const Path launcher = shipped_files() / "launch/run";
  if (!is_installed()) refuse("in a checkout, ranks are started by {} -n RANKS", launcher.string());
  words.insert(words.begin(), launcher.string());
  execute(launcher, std::move(words));
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  if (words.empty()) refuse("no command given\n{}", overview());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "--version") {
    fmt::print("{}\n", name == "--version" ? "polymath " POLYMATH_VERSION : overview());
    return kFinished;
  }
  if (name == "-n") hand_to_launcher(words);
  std::vector<std::string_view> names;
  for (const Command& command : kCommands) {
    names.push_back(command.name);
    if (command.name != name) continue;
    Arguments arguments(name, std::string(command.summary), {words.begin() + 1, words.end()});
    return command.run(arguments);
  }
  refuse("unknown command {}; the nearest known one is '{}'", quote(name), nearest(name, names));
}

}  // namespace
}  // namespace polymath

int main(int argc, char** argv) {
  try {
    polymath::log::start();
    const polymath::ExitStatus status = polymath::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) polymath::fail("cannot write to standard output");
    return status;
  } catch (const polymath::HelpShown&) {
    return polymath::kFinished;
  } catch (const std::exception& error) {
    polymath::log::write(polymath::log::Level::kError, error.what());
    return polymath::status_of(error);
  }
}
