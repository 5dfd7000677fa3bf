// usage: old_strings LIBRARY. A host with libstdc++'s other std::string, which exports its symbols
// and loads libspla among them. Neither side's strings, streams or exceptions reach the other's.
#include <sstream>
#include <stdexcept>

extern "C" {
#include "host.h"
}

namespace {

static_assert(sizeof(std::string) == sizeof(char *));

void check_own_runtime() {
  try {
    std::ostringstream text;
    text << "the host's own " << 2.5;
    throw std::runtime_error(text.str());
  } catch (const std::exception &error) {
    REQUIRE(error.what() == std::string("the host's own 2.5"));
  }
}

void check_library(void *library) {
  multiply_on_each(library);
  spla_context *context = nullptr;
  spla_matrix *matrix = nullptr;
  const std::string path = "no such folder/and so no such file.mtx";
  REQUIRE(CALL(library, spla_context_create)(nullptr, &context) == SPLA_OK);
  REQUIRE(CALL(library, spla_matrix_read)(context, path.c_str(), nullptr, &matrix) ==
          SPLA_ERROR_FILE);
  REQUIRE(std::string(CALL(library, spla_last_error)()).find(path) != std::string::npos);
  CALL(library, spla_context_destroy)(context);
}

}  // namespace

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  check_own_runtime();
  void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  REQUIRE(library);
  check_library(library);
  try {
    throw std::logic_error("in flight");
  } catch (const std::logic_error &) {
    check_library(library);
    REQUIRE(std::current_exception());
  }
  check_own_runtime();
}
