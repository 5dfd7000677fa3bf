#include "plan/context.hpp"

#include <utility>

#include "cpu/backend.hpp"

namespace libspla::core {

Context::Context(int threads, std::unique_ptr<Backend> gpu, const Allocator &allocator)
    : pool_(threads),
      allocator_(allocator),
      host_(cpu::make_backend(pool_, gpu ? std::nullopt : allocator)),
      gpu_(std::move(gpu)) {}

Context::~Context() {
  gpu_.reset();  // `finish` may end the CUDA context.
  if (adopted_ && allocator_ && allocator_->finish != nullptr) allocator_->finish(allocator_->user);
}

}  // namespace libspla::core
