#include "plan/choose_format.hpp"

#include "spla.h"
#include "support/catch.hpp"

using namespace libspla::core;

TEST_CASE("auto packs a matrix only where that pays") {
  FormatQuestion question{.on_gpu = true, .csr_in_place = true, .entries = 1000000};
  int32_t expected = SPLA_FORMAT_CSR;
  SECTION("many calls on a GPU") { expected = SPLA_FORMAT_PACKETED; }
  SECTION("a million calls") {
    question.expected_calls = 1000000;
    expected = SPLA_FORMAT_PACKETED;
  }
  SECTION("a thousand calls of a small matrix") {
    question.entries = 10000;
    question.expected_calls = 1000;
  }
  SECTION("a thousand calls of a large one") {
    question.expected_calls = 1000;
    expected = SPLA_FORMAT_PACKETED;
  }
  SECTION("a CPU") {
    question.on_gpu = false;
    SECTION("many calls") { expected = SPLA_FORMAT_PACKETED; }
    SECTION("a hundred calls") {
      question.expected_calls = 100;
      expected = SPLA_FORMAT_PACKETED;
    }
    SECTION("ten calls") { question.expected_calls = 10; }
    SECTION("several columns") { question.dense_columns = 2; }
    SECTION("a type with no vector kernels") { question.cpu_has_vector_kernels = false; }
  }
  SECTION("several columns on a GPU") {
    question.dense_columns = 32;
    SECTION("three hundred calls, too few for vectors") {
      question.expected_calls = 300;
      expected = SPLA_FORMAT_PACKETED;
    }
    SECTION("ten calls") { question.expected_calls = 10; }
    SECTION("mostly empty rows") { question.rows = 5 * question.entries; }
  }
  SECTION("a few calls") { question.expected_calls = 10; }
  SECTION("external values that csr reads in place") { question.external_values = true; }
  SECTION("a cap below the values' bytes") { question.max_bytes = question.entries; }
  SECTION("no entries") { question.entries = 0; }
  CHECK(choose_format(question).format == expected);
}
