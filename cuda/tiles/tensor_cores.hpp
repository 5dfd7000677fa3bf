// Puts tensor cores in front of the general BSR kernels. The caller makes the context current.
#pragma once

#include "cuda/tiles/kernels.hpp"
#include "tiles/planner.hpp"

namespace libspla::core::gpu {

// What both kinds of plan begin with. Blocks.
class TilePlanning {
 public:
  TilePlanning(Backend &backend, const BsrView &matrix, int32_t type, const BsrOptions &options,
               Stream stream);
  TilePlanning(const TilePlanning &) = delete;
  TilePlanning &operator=(const TilePlanning &) = delete;

  // The result of lay_out(question, storage), if the type, the blocks and the GPU suit tensor cores
  // and the layouts fit easily under the plan's cap.
  template <class Layouts>
  std::optional<Layouts> plan(Layouts (*lay_out)(const TileQuestion &, Storage &),
                              Storage &storage) const {
    if (!applies_) return {};
    if (question_.hint.least_scratch) {
      Storage trial(backend_, storage.stream());
      lay_out(question_, trial);
      if (trial.bytes() > storage.room() / 2) return {};
    }
    return lay_out(question_, storage);
  }

  const TileDevice &device() const { return device_; }
  const TileQuestion &question() const { return question_; }

 private:
  Backend &backend_;
  bool applies_ = false;
  TileDevice device_;
  TileQuestion question_;
  std::vector<int32_t> offsets_, indices_, places_;
};

// Each leaves to `general` what it cannot take, and adds its choice to `reason`.
std::unique_ptr<Kernel> with_tensor_cores(std::unique_ptr<Kernel> general,
                                          const TilePlanning &planning, Storage &storage,
                                          std::string &reason);
std::unique_ptr<Sampler> with_tensor_cores(std::unique_ptr<Sampler> general,
                                           const TilePlanning &planning, Storage &storage,
                                           std::string &reason);

}  // namespace libspla::core::gpu
