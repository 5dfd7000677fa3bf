// Faults that every function of spla.h must survive.
#include <fstream>
#include <set>

#include "harness/counting_allocator.hpp"
#include "harness/every_call.hpp"
#include "harness/heap_watch.hpp"
#include "harness/sweep.hpp"

namespace conformance {
namespace {

std::set<std::string> functions_with_a_status() {
  std::ifstream header(SPLA_SOURCE_DIR "/include/spla.h");
  std::set<std::string> names;
  for (std::string line; std::getline(header, line);) {
    const size_t start = line.find(' ') + 1;
    if (line.starts_with("spla_status spla_"))
      names.insert(line.substr(start, line.find('(') - start));
  }
  return names;
}

void expect_survived(spla_status status, bool has_failed) {
  if (status != SPLA_OK) EXPECT_STATUS(status, has_failed ? SPLA_ERROR_OUT_OF_MEMORY : SPLA_OK);
}

TEST_CASE("each argument of each function is spoiled in turn", "[header]") {
  const std::set<std::string> declared = functions_with_a_status();
  for_each_backend([&](Backend &backend) {
    std::set<std::string> seen;
    if (!backend.is_gpu()) {
      EXPECT_BAD_ARGUMENT(spla_get_driver_info(nullptr));
      seen.insert("spla_get_driver_info");
    }
    for_every_call(backend, backend.context(), [&](const ValidCall &call) {
      const Note function(call.name);
      seen.insert(call.name);
      EXPECT(!call.spoiled.empty());
      for (const NamedCall &spoiled : call.spoiled) {
        const Note argument(spoiled.name);
        EXPECT_BAD_ARGUMENT(spoiled.run());
        expect_message_has(call.name + ": ");
        EXPECT_OK(call.run());
      }
    });
    EXPECT(seen == declared);
  });
}

TEST_CASE("in each function, the caller's allocator fails at each call in turn", "[header]") {
  for_each_backend([](Backend &backend) {
    CountingAllocator allocator(backend);
    for_every_call(backend, allocator.make_context().get(), [&](const ValidCall &call) {
      const size_t blocks = allocator.live_blocks();
      bool has_failed = true;
      for (int64_t turn = 0; has_failed; ++turn) {
        const Note note(call.name + ", allocation " + std::to_string(turn));
        allocator.fail_after(turn);
        const spla_status status = call.run();
        has_failed = allocator.has_failed();
        allocator.stop_failing();
        expect_survived(status, has_failed);
        EXPECT(status == SPLA_OK || allocator.live_blocks() == blocks);
      }
      // The context may keep scratch from a first success, but no more after that.
      const size_t with_scratch = allocator.live_blocks();
      EXPECT_OK(call.run());
      EXPECT(allocator.live_blocks() == with_scratch);
    });
    allocator.expect_finished();
  });
}

// On the CPU alone: CUDA's driver makes no such promise.
TEST_CASE("in each function, malloc fails at each call in turn and nothing leaks", "[header]") {
  for_each_backend([](Backend &backend) {
    if (backend.is_gpu()) return;
    for_every_call(backend, make_context(SPLA_DEVICE_CPU, 1).get(), [](const ValidCall &call) {
      EXPECT_OK(call.run());  // what it keeps from its first use is no leak
      bool has_failed = true;
      for (int64_t turn = 0; has_failed; ++turn) {
        const Note note(call.name + ", malloc " + std::to_string(turn));
        const auto [status, kept] = [&] {
          const HeapWatch heap(turn);
          const spla_status outcome = call.run();
          has_failed = heap.has_failed();
          return std::pair(outcome, heap.blocks_kept());
        }();
        expect_survived(status, has_failed);
        EXPECT(kept == 0);
      }
    });
  });
}

}  // namespace
}  // namespace conformance
