// An environment variable that a test sets for a while.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace threads_test {

// Holds a value, or is unset for a null one, while it lives.
class Variable {
 public:
  Variable(const char *name, const char *value) : name_(name) {
    if (const char *original = std::getenv(name)) original_ = original;
    set(value);
  }
  ~Variable() { set(original_ ? original_->c_str() : nullptr); }

 private:
  void set(const char *value) const { value ? setenv(name_, value, 1) : unsetenv(name_); }

  const char *name_;
  std::optional<std::string> original_;
};

}  // namespace threads_test
