#include "distributed/world.hpp"

#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <numeric>
#include <set>
#include <thread>

#include "common/log.hpp"
#include "common/machine.hpp"
#include "common/stopwatch.hpp"
#include "distributed/mpi.hpp"
#include "distributed/watchdog.hpp"

namespace polymath {
using namespace std::chrono_literals;
namespace {

enum Tag : int { kPing = 1, kPong };
constexpr double kSecondsToAnswer = 2;

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

int64_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

void signal_to(int rank, Tag tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(nullptr, 0, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
}

/// The sender of a signal that has arrived, or -1.
int take_signal(Tag tag) {
  int arrived = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &arrived, &status);
  if (arrived == 0) return -1;
  MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return status.MPI_SOURCE;
}

void answer_ping() {
  if (const int caller = take_signal(kPing); caller >= 0) signal_to(caller, kPong);
}

/// Each would take itself for the whole job, and all would write one run folder.
void refuse_separate_ranks(int size) {
  const int64_t tasks =
      number_in(is_set("OMPI_COMM_WORLD_SIZE") ? "OMPI_COMM_WORLD_SIZE" : "SLURM_STEP_NUM_TASKS");
  if (size == 1 && std::max(tasks, number_in("PMI_SIZE")) > 1) {
    refuse(
        "these ranks were started as separate one-rank jobs; start them with `srun --mpi=pmix`, or with the "
        "mpirun of the MPI that Polymath was built against");
  }
}

}  // namespace

World::World() : launched_(is_set("PMIX_RANK") || is_set("PMI_RANK") || is_set("OMPI_COMM_WORLD_SIZE")) {
  if (launched_) {
    // A rank that outlived a killed launcher would hold the run folder against the next start.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  log::start(rank_);
  refuse_separate_ranks(size_);
  find_neighbours();
}

World::~World() {
  if (launched_) MPI_Finalize();
}

void World::find_neighbours() {
  hosts_ = gather(host_name());
  const cpu_set_t own = allowed_cores();
  const std::vector<std::string> masks = gather(std::string(reinterpret_cast<const char*>(&own), sizeof own));
  int64_t sharers = 0;
  for (int other = 0; other < size_; ++other) {
    if (hosts_[other] != hosts_[rank_]) continue;
    if (other < rank_) ++local_rank_;
    cpu_set_t shared;
    std::memcpy(&shared, masks[other].data(), sizeof shared);
    CPU_AND(&shared, &shared, &own);
    if (CPU_COUNT(&shared) > 0) ++sharers;
  }
  share_of_cores_ = std::max<int64_t>(1, usable_cores() / std::max<int64_t>(1, sharers));
  // Not every cluster confines a job to the cores that it asked for.
  if (const int64_t granted = number_in("SLURM_CPUS_PER_TASK");
      granted > 0 && size_ >= number_in("SLURM_NTASKS"))
    share_of_cores_ = std::min(share_of_cores_, granted);
}

void World::sum(std::span<double> values) {
  if (size_ == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                 MPI_COMM_WORLD, &request);
  await([&] { return is_done(request); });
}

std::vector<std::string> World::gather(const std::string& text) {
  if (size_ == 1) return {text};
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
  await([&] { return is_done(request); });

  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), '\0');
  MPI_Iallgatherv(text.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(), MPI_BYTE,
                  MPI_COMM_WORLD, &request);
  await([&] { return is_done(request); });

  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void World::await(const std::function<bool()>& done, const std::function<void()>& give_up) {
  constexpr double kSecondsOfSpinning = 0.5;
  for (const Stopwatch waiting; !done();) {
    if (waiting.seconds() < kSecondsOfSpinning) {
      std::this_thread::yield();  // ranks may outnumber cores
      continue;
    }
    std::this_thread::sleep_for(20us);
    if (size_ == 1) continue;
    Watchdog::feed();
    answer_ping();
    if (timeout_ == 0 || waiting.seconds() < timeout_) continue;
    if (give_up) give_up();
    abort_on_timeout();
  }
}

void World::abort_on_timeout() const {
  std::set<int> silent;
  for (int other = 0; other < size_; ++other) {
    if (other == rank_) continue;
    silent.insert(other);
    signal_to(other, kPing);
  }
  for (const Stopwatch waiting; waiting.seconds() < kSecondsToAnswer; std::this_thread::sleep_for(1ms)) {
    answer_ping();
    silent.erase(take_signal(kPong));
  }
  std::vector<std::string> names;
  names.reserve(silent.size());
  for (const int rank : silent) names.push_back(fmt::format("rank {} on {}", rank, hosts_[rank]));
  const std::string who = silent.empty() ? "the network" : fmt::format("{}", fmt::join(names, ", "));
  // Not an exception: unwinding would free buffers that MPI is still writing to.
  abort(fmt::format("{} hangs in step {}: nothing heard for {} s (train.hang_seconds)", who, Watchdog::step(),
                    timeout_),
        kFailed);
}

void World::abort(const std::string& message, ExitStatus status) const {
  // Ranks often meet the same error together. The lowest logs it first, and its exit ends the rest.
  if (rank_ > 0) std::this_thread::sleep_for(2s + 250ms * std::min(rank_, 8));
  log::write(log::Level::kError, message);
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
  if (launched_) MPI_Finalize();
  std::_Exit(status);
}

ExitStatus run_on_ranks(const std::function<ExitStatus(World&)>& body) {
  World world;
  try {
    const ExitStatus status = body(world);
    // mpirun kills all ranks once one exits with 75, so none may leave while the first is saving.
    world.set_timeout(0);
    world.gather("");
    return status;
  } catch (const std::exception& error) {
    // LibTorch follows its messages with a stack trace.
    const std::string message = error.what();
    world.abort(message.substr(0, message.find("\nException raised from")), status_of(error));
  }
}

}  // namespace polymath
