// The banner and the size line.
#pragma once

#include <cstdint>

#include "io/market.hpp"
#include "io/text_input.hpp"

namespace libspla::core::io {

struct Header {
  MarketShape shape;
  int indices = 0;      // on each entry's line: 2 for a matrix, 1 for a vector, 0 for an array
  int64_t entries = 0;  // lines that must follow; only an upper limit for a bare column
  int64_t banner_line = 0;
  int64_t size_line = 0;

  bool is_bare_column() const { return banner_line == 0; }
};

// Consumes the lines before the first entry.
Header read_header(TextInput &input);

// The banner's words.
const char *field_name(Field field);
const char *symmetry_name(int32_t symmetry);

}  // namespace libspla::core::io
