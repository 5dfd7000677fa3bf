#include "expect.hpp"

#include <cstring>
#include <utility>
#include <vector>

namespace conformance {
namespace {

thread_local std::vector<std::string> notes;

std::string after_notes(const std::string &message) {
  std::string text;
  for (const std::string &note : notes) text += note + ": ";
  return text + message;
}

}  // namespace

Note::Note(std::string text) { notes.push_back(std::move(text)); }
Note::~Note() { notes.pop_back(); }

Failure::Failure(const std::string &message, spla_status unexpected)
    : std::runtime_error(after_notes(message)), status(unexpected) {}

void expect_true(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  const char *slash = std::strrchr(file, '/');
  throw Failure(std::string(slash ? slash + 1 : file) + ":" + std::to_string(line) + ": not " +
                condition);
}

void expect_status(spla_status status, spla_status expected, const char *call) {
  if (status == expected && (status == SPLA_OK || *spla_last_error() != '\0')) return;
  std::string text =
      std::string(call, std::strcspn(call, "(")) + " gave " + spla_status_name(status);
  if (status != SPLA_OK) text += std::string(" \"") + spla_last_error() + "\"";
  if (status != expected) text += std::string(", not ") + spla_status_name(expected);
  throw Failure(text, status);
}

void expect_message_has(const std::string &text) {
  const std::string message = spla_last_error();
  if (message.find(text) == std::string::npos) {
    throw Failure("the message \"" + message + "\" lacks \"" + text + "\"");
  }
}

}  // namespace conformance
