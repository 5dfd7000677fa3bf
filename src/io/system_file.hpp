// What reading and writing share: zlib's file handle and the system's error messages.
#pragma once

#include <zlib.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include "support/error.hpp"

namespace libspla::core::io {

struct CloseGzFile {
  void operator()(gzFile file) const { gzclose(file); }
};
using GzFile = std::unique_ptr<gzFile_s, CloseGzFile>;

inline constexpr unsigned gz_buffer_bytes = 1U << 17;

[[noreturn]] inline void fail_file(const char *action, const std::string &name, int code = errno) {
  fail(SPLA_ERROR_FILE, "cannot ", action, " ", name, ": ", std::generic_category().message(code));
}

}  // namespace libspla::core::io
