#pragma once

#include <cstdint>
#include <string>

#include "common/settings.hpp"

namespace polymath {

struct TrainSettings {
  int64_t batch = 32;  ///< samples a step, over all ranks
  int64_t seed = 1;
  double learning_rate = 1e-3;
  int64_t warmup_steps = 0;  ///< over which the rate rises linearly to its value
  double beta1 = 0.9;        ///< Adam's
  double beta2 = 0.999;
  double weight_decay = 0;  ///< decoupled, as in AdamW
  double clip = 5;          ///< the gradient's largest norm; 0 is none
  double average = 0;       ///< the decay of a running average of the weights, which then does the answering
  std::string best_by = "perplexity";  ///< or "answers": validation BLEU-4 plus entity F1

  // Zero turns any of these off.
  int64_t max_epochs = 20;
  int64_t max_steps = 0;
  int64_t enough_steps = 0;  ///< after which no further epoch starts
  double max_minutes = 0;    ///< of one start, after which it asks to be requeued
  int64_t checkpoint_every = 0;
  double checkpoint_minutes = 15;
  double hang_seconds = 600;

  int64_t micro_batch = 256;  ///< the most samples that a rank computes at once
  int64_t log_every = 10;
  int64_t keep_checkpoints = 3;
  int64_t max_skipped = 5;  ///< steps in a row with a non-finite gradient

  void declare(Settings& settings) {
    settings.add("train.batch", batch).within(1, 1e9);
    settings.add("train.seed", seed);
    settings.add("train.learning_rate", learning_rate).within(0, 1e30);
    settings.add("train.warmup_steps", warmup_steps);
    settings.add("train.beta1", beta1).within(0, 0.999999);
    settings.add("train.beta2", beta2).within(0, 0.999999);
    settings.add("train.weight_decay", weight_decay).within(0, 1);
    settings.add("train.clip", clip);
    settings.add("train.average", average).within(0, 0.999999);
    settings.add("train.best_by", best_by).one_of({"perplexity", "answers"});

    settings.add("train.max_epochs", max_epochs).may_change_on_resume();
    settings.add("train.max_steps", max_steps).may_change_on_resume();
    settings.add("train.enough_steps", enough_steps).may_change_on_resume();
    settings.add("train.max_minutes", max_minutes).may_change_on_resume();
    settings.add("train.checkpoint_every", checkpoint_every).may_change_on_resume();
    settings.add("train.checkpoint_minutes", checkpoint_minutes).may_change_on_resume();
    settings.add("train.hang_seconds", hang_seconds).may_change_on_resume();
    settings.add("train.micro_batch", micro_batch).within(1, 65'536).may_change_on_resume();
    settings.add("train.log_every", log_every).within(1, 1e18).may_change_on_resume();
    settings.add("train.keep_checkpoints", keep_checkpoints).within(2, 1e9).may_change_on_resume();
    settings.add("train.max_skipped", max_skipped).within(1, 1e9).may_change_on_resume();
  }
};

}  // namespace polymath
