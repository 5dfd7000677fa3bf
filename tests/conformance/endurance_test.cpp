// Long use, and a GPU with no memory left.
#include <unistd.h>

#include <fstream>

#include "harness/faults.hpp"

namespace conformance {
namespace {

int64_t resident_bytes() {
  int64_t all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST_CASE("a million products take no more memory than the first", "[endurance]") {
  sweep(laplacian(4), kOneCase, [](const Case &test) {
    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x), y = test.output();
    const spla_product product = product_of(x, y);
    const auto multiply = [&](int pairs) {
      for (int pair = 0; pair < pairs; ++pair) {
        EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), test.stream()));
        EXPECT_OK(spla_multiply(plan.get(), &product, test.stream()));
      }
      test.backend.synchronize();
    };
    multiply(10'000);  // fills the driver's queue
    const int64_t before = resident_bytes();
    multiply(500'000);
    EXPECT(before > 0 && resident_bytes() - before < 1'000'000);
    expect_close(y.read(), test.problem.plain);
  });
}

// Takes all of a GPU's memory, and gives it back a piece at a time.
class Hoard {
 public:
  explicit Hoard(Backend &backend) : backend_(backend) {
    for (size_t bytes = size_t{1} << 40; bytes >= 256;) {
      void *piece = nullptr;
      const spla_status status = spla_allocate(backend.context(), bytes, nullptr, &piece);
      if (status == SPLA_OK) {
        pieces_.push_back(piece);
      } else {
        EXPECT_STATUS(status, SPLA_ERROR_OUT_OF_MEMORY);
        bytes /= 2;
      }
    }
  }
  ~Hoard() {
    while (!pieces_.empty()) release_smallest();
  }

  void release_smallest() {
    spla_free(backend_.context(), pieces_.back(), nullptr);
    pieces_.pop_back();
  }
  bool is_empty() const { return pieces_.empty(); }

 private:
  Backend &backend_;
  std::vector<void *> pieces_;
};

// It would starve any other test, so it runs only by name.
TEST_CASE("a GPU with no memory left multiplies, and plans once it has some", "[.][exhaustion]") {
  const Scope scope{.formats = Formats::untuned,
                    .types = {SPLA_TYPE_F64},
                    .operations = {SPLA_OPERATION_TRANSPOSE},
                    .only_gpu = true};
  sweep(uniform(100'000, 100'000, 12), scope, [](const Case &test) {
    if (test.format.id == SPLA_FORMAT_VENDOR) return;
    const Plan old = test.plan();
    const Dense x = test.input(test.problem.x), y = test.output();
    const spla_plan_options options = test.options();
    spla_plan *made = nullptr;
    int refusals = 0;
    for (Hoard hoard(test.backend); made == nullptr; hoard.release_smallest()) {
      EXPECT(!hoard.is_empty());
      const spla_status status = spla_plan_create(test.matrix, &options, test.stream(), &made);
      if (status != SPLA_OK) EXPECT_STATUS(status, SPLA_ERROR_OUT_OF_MEMORY);
      refusals += status != SPLA_OK;
      EXPECT_OK(spla_spmv(old.get(), 1, x.data(), 0, y.data(), test.stream()));
      test.backend.synchronize();
    }
    test.check(Plan(made));
    EXPECT(refusals > 0);
    expect_close(y.read(), test.problem.plain);
  });
}

}  // namespace
}  // namespace conformance
