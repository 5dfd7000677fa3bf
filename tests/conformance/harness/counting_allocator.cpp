#include "counting_allocator.hpp"

namespace conformance {

Context CountingAllocator::make_context() {
  auto callbacks = blank<spla_allocator>();
  callbacks.user = this;
  callbacks.allocate = [](void *user, size_t bytes, void *) {
    return static_cast<CountingAllocator *>(user)->allocate(bytes);
  };
  callbacks.deallocate = [](void *user, void *pointer, void *stream) {
    static_cast<CountingAllocator *>(user)->deallocate(pointer, stream);
  };
  callbacks.finish = [](void *user) { ++static_cast<CountingAllocator *>(user)->finishes_; };
  return conformance::make_context(backend_.device(), 2, &callbacks);
}

void *CountingAllocator::allocate(size_t bytes) noexcept {
  constexpr size_t kPromisedAlignment = 16;
  const std::lock_guard lock(mutex_);
  if (bytes == 0 || is_finished()) ++misuses_;
  if (calls_++ == failing_call_) return nullptr;
  try {
    auto block = std::make_unique<Buffer>(backend_, Bytes(bytes, kPoison), SPLA_MEMORY_DEFAULT,
                                          kPromisedAlignment);
    void *pointer = block->data();
    blocks_[pointer] = std::move(block);
    return pointer;
  } catch (const std::exception &) {
    return nullptr;
  }
}

void CountingAllocator::deallocate(void *pointer, void *stream) noexcept {
  const std::lock_guard lock(mutex_);
  if (backend_.is_gpu()) spla_synchronize(backend_.context(), stream);
  const auto block = blocks_.extract(pointer);
  if (!block || is_finished()) ++misuses_;
  try {
    if (block) block.mapped()->poison();  // so that work which still uses it goes wrong
  } catch (const std::exception &) {
    ++misuses_;
  }
}

void CountingAllocator::expect_finished() const {
  EXPECT(blocks_.empty());
  EXPECT(finishes_ == 1);
  EXPECT(misuses_ == 0);
}

}  // namespace conformance
