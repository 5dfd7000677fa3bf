// spla convert: any file that the library reads, to a clean Matrix Market coordinate file.
#include <spla.hpp>

#include "tools/subcommands.hpp"
#include "tools/support/inputs.hpp"

namespace libspla::command {

int run_convert(Arguments arguments) {
  int32_t type = SPLA_TYPE_DEFAULT;
  const Usage usage{
      "IN OUT",
      "Rewrites IN as a coordinate file, sorted and with duplicates summed. An OUT that\n"
      "ends in .gz is compressed. The file name - means standard input or output.",
      2,
      2,
      {type_option(type)}};
  if (const auto operands = parse(arguments, usage)) {
    read_input(Context(), operands->front(), type).write(operands->back());
  }
  return 0;
}

}  // namespace libspla::command
