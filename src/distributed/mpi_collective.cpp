#include <algorithm>
#include <deque>

#include "distributed/collective.hpp"
#include "distributed/mpi.hpp"

namespace polymath {
namespace {

class MpiCollective final : public Collective {
 public:
  explicit MpiCollective(World& world) : world_(world) {}

  std::string_view name() const override { return "MPI"; }

  void start_sum(const Tensor& values) override {
    in_pieces(values, [](float* data, int count, MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, request);
    });
  }

  void start_broadcast(const Tensor& values) override {
    in_pieces(values, [](float* data, int count, MPI_Request* request) {
      MPI_Ibcast(data, count, MPI_FLOAT, 0, MPI_COMM_WORLD, request);
    });
  }

  void make_progress() override {
    while (!requests_.empty() && is_done(requests_.front())) requests_.pop_front();
  }

  void wait() override {
    world_.await([&] {
      make_progress();
      return requests_.empty();
    });
  }

 private:
  void in_pieces(const Tensor& values, auto start) {
    constexpr int64_t kPiece = 1 << 22;
    for (int64_t first = 0; world_.size() > 1 && first < values.numel(); first += kPiece) {
      start(ops::floats(values) + first, static_cast<int>(std::min(kPiece, values.numel() - first)),
            &requests_.emplace_back());
    }
  }

  World& world_;
  std::deque<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Collective> make_mpi_collective(World& world) {
  return std::make_unique<MpiCollective>(world);
}

}  // namespace polymath
