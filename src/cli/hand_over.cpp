#include "cli/commands.hpp"
#include "common/installation.hpp"

// Loading LibTorch takes longer than most commands do. So `polymath` is linked without it, and hands the
// commands that run a model to a second build of itself.

namespace polymath {
namespace {

[[noreturn]] void hand_over(const Arguments& arguments) {
  std::vector<std::string> words = arguments.words();
  words.insert(words.begin(),
               {std::filesystem::read_symlink("/proc/self/exe").string(), arguments.command()});
  execute(program_with_models(), std::move(words));
}

}  // namespace

ExitStatus train_command(Arguments& arguments) { hand_over(arguments); }
ExitStatus generate_command(Arguments& arguments) { hand_over(arguments); }
ExitStatus chat_command(Arguments& arguments) { hand_over(arguments); }
ExitStatus evaluate_command(Arguments& arguments) { hand_over(arguments); }
ExitStatus export_command(Arguments& arguments) { hand_over(arguments); }
ExitStatus report_command(Arguments& arguments) { hand_over(arguments); }

}  // namespace polymath
