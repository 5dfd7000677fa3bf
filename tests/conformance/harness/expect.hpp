// Checks that throw. Unlike Catch2's they work on any thread, and a sweep can report each failure
// in one line and go on to its next case.
#pragma once

#include <spla.h>

#include <stdexcept>
#include <string>

namespace conformance {

// While it lives, failures on this thread begin with its text.
class Note {
 public:
  explicit Note(std::string text);
  Note(const Note &) = delete;
  Note &operator=(const Note &) = delete;
  ~Note();
};

struct Failure : std::runtime_error {
  explicit Failure(const std::string &message, spla_status unexpected = SPLA_OK);
  spla_status status;
};

void expect_true(bool holds, const char *condition, const char *file, int line);
void expect_status(spla_status status, spla_status expected, const char *call);
void expect_message_has(const std::string &text);

}  // namespace conformance

#define EXPECT(condition) conformance::expect_true(condition, #condition, __FILE__, __LINE__)
#define EXPECT_STATUS(call, expected) conformance::expect_status(call, expected, #call)
#define EXPECT_OK(call) conformance::expect_status(call, SPLA_OK, #call)
#define EXPECT_BAD_ARGUMENT(call) conformance::expect_status(call, SPLA_ERROR_ARGUMENT, #call)
