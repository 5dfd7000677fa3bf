/* usage: decimal_comma LIBRARY, with the locale "comma" in LOCPATH. Files keep their points. */
#include <locale.h>
#include <string.h>

#include "host.h"

static const char kPath[] = "decimal_comma.mtx";

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  REQUIRE(setlocale(LC_NUMERIC, "comma") && strtod("0,5", NULL) == 0.5);
  void *library = open_library(argv[1]);
  spla_context *context;
  REQUIRE(CALL(library, spla_context_create)(NULL, &context) == SPLA_OK);

  double values[] = {1234.5, -2.5e-310, 0.1 + 0.2};
  spla_dense view = {.size = sizeof view, .data = values, .rows = 3, .columns = 1, .row_stride = 1};
  REQUIRE(CALL(library, spla_dense_write)(context, &view, kPath) == SPLA_OK);
  char text[200] = "";
  FILE *file = fopen(kPath, "r");
  REQUIRE(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
  REQUIRE(strstr(text, "\n1234.5\n-2.5e-310\n0.30000000000000004\n"));

  spla_matrix *matrix;
  double again[3] = {0};
  view.data = again;
  REQUIRE(CALL(library, spla_matrix_read)(context, kPath, NULL, &matrix) == SPLA_OK);
  REQUIRE(CALL(library, spla_matrix_to_dense)(matrix, &view, NULL) == SPLA_OK);
  REQUIRE(memcmp(again, values, sizeof values) == 0);
  CALL(library, spla_matrix_destroy)(matrix);
  CALL(library, spla_context_destroy)(context);

  multiply_on_each(library);
  REQUIRE(strtod("0,5", NULL) == 0.5);
  return remove(kPath);
}
