#pragma once

#include "cli/arguments.hpp"
#include "distributed/world.hpp"

// What the comparisons with tokenizers, transformers and TRL need of the language model's insides.
namespace polymath::bench {

/// Prints the ids of each JSON string in a file.
void tokenize(World& world, Arguments& arguments);
/// Writes the logits, weights and gradients for some sequences of ids.
void differentiate(World& world, Arguments& arguments);
/// Prints the sequences of a run's first steps, a line for each step.
void list_sequences(World& world, Arguments& arguments);

}  // namespace polymath::bench
