#include "tools/spy/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/spy/svg.hpp"
#include "tools/support/messages.hpp"

namespace libspla::command {
namespace {

constexpr int left = 110;
constexpr int top = 100;
constexpr int longest_side = 512;
constexpr int cell_side = 4;
constexpr int legend_width = 220;
constexpr int line_height = 22;
constexpr int shades = 8;

// In proportion, but never too thin to see.
int side_for(int64_t length, int64_t other) {
  const int64_t side = longest_side * length / std::max<int64_t>({length, other, 1});
  return std::max(static_cast<int>(side) / cell_side * cell_side, longest_side / 4);
}

// Known encodings look the same in every picture, in colours that colour-blind readers tell apart.
std::string colour_of(const Density &density, size_t encoding) {
  const std::string &name = density.encodings[encoding].name;
  if (name == "slices") return "#2a7fd4";
  if (name == "resident x") return "#009e73";
  if (name == "wide" || name == "panels") return "#e06c00";
  return formatted("hsl(%zu,55%%,45%%)", (290 + 137 * encoding) % 360);
}

// Logarithmic, over at least a factor of 16, so that an even matrix's noise does not stand out.
struct Shading {
  explicit Shading(const Density &density) {
    for (const Density::Cell &cell : density.cells) {
      most = std::max(most, cell.filled);
      if (cell.filled > 0) least = std::min(least, cell.filled);
    }
    least = std::min(least, most / 16);
  }

  int shade_of(double filled) const {
    const double place = std::log(filled / least) / std::log(most / least);
    return static_cast<int>(std::lround(place * (shades - 1)));
  }
  static double opacity(int shade) { return 0.23 + 0.77 * shade / (shades - 1); }

  double least = 1;
  double most = 0;
};

// One path for each colour and shade, with a stroke for each run of cells, keeps the file small.
std::string draw_cells(const Density &density, int width, int height) {
  using Ink = std::pair<size_t, int>;
  constexpr Ink blank{0, -1};
  const Shading shading(density);
  const auto ink_at = [&](int64_t row, int64_t column) {
    const Density::Cell &cell = density.cells[row * density.columns + column];
    return cell.filled > 0 ? Ink{cell.encoding, shading.shade_of(cell.filled)} : blank;
  };
  std::map<Ink, std::string> paths;
  for (int row = 0; row < density.rows; ++row) {
    for (int begin = 0, end = 0; begin < density.columns; begin = end) {
      const Ink ink = ink_at(row, begin);
      while (end < density.columns && ink_at(row, end) == ink) ++end;
      if (ink != blank) paths[ink] += formatted("M%d %dh%d", begin, row, end - begin);
    }
  }
  if (paths.empty()) {
    return svg::text(left + 0.5 * width, top + 0.5 * height, "no entries", "text-anchor='middle'");
  }
  std::string group = formatted(
      "<g transform='translate(%d %d) scale(%g %g) translate(0 .5)' fill='none' "
      "shape-rendering='crispEdges'>\n",
      left, top, width / static_cast<double>(density.columns),
      height / static_cast<double>(density.rows));
  for (const auto &[ink, path] : paths) {
    group += formatted("<path stroke='%s' stroke-opacity='%.2f' d='%s'/>\n",
                       colour_of(density, ink.first).c_str(), Shading::opacity(ink.second),
                       path.c_str());
  }
  return group + "</g>\n";
}

// Calls mark(pixel, label) for round indices that are at least `spacing` pixels apart.
template <class Mark>
void for_each_tick(int64_t length, int side, int spacing, const Mark &mark) {
  int64_t step = 1;
  for (int turn = 0; step * side < length * spacing; ++turn) {
    step = turn % 3 == 1 ? step * 5 / 2 : step * 2;
  }
  for (int64_t index = 0; index < length; index += step) {
    mark((static_cast<double>(index) + 0.5) * side / static_cast<double>(length),
         with_commas(index));
  }
}

std::string draw_axes(const Positions &matrix, int width, int height) {
  const std::string grey = "fill='#848d97'";
  std::string axes =
      svg::rectangle(left - 0.5, top - 0.5, width + 1, height + 1, "fill='none' stroke='#848d97'");
  axes += svg::text(left + 0.5 * width, top - 28, "column", "text-anchor='middle'");
  axes += svg::text(-top - 0.5 * height, 18, "row", "text-anchor='middle' transform='rotate(-90)'");
  const int label_width = 20 + 7 * static_cast<int>(with_commas(matrix.columns).size());
  for_each_tick(matrix.columns, width, label_width, [&](double x, const std::string &label) {
    axes += svg::rectangle(left + x - 0.5, top - 5, 1, 5, grey);
    axes += svg::text(left + x, top - 9, label, "text-anchor='middle'");
  });
  for_each_tick(matrix.rows, height, 40, [&](double y, const std::string &label) {
    axes += svg::rectangle(left - 5, top + y - 0.5, 5, 1, grey);
    axes += svg::text(left - 8, top + y + 4, label, "text-anchor='end'");
  });
  return axes;
}

std::string draw_legend(const Density &density, int64_t entries, int x) {
  const char *bold = "font-weight='bold'";
  int y = top + 10;
  std::string legend = svg::text(x, y, "Share of entries", bold);
  for (size_t index = 0; index < density.encodings.size(); ++index) {
    const Density::Encoding &encoding = density.encodings[index];
    const double share = static_cast<double>(encoding.entries) / static_cast<double>(entries);
    y += line_height;
    legend += svg::rectangle(x, y - 11, 14, 14, "fill='" + colour_of(density, index) + "'");
    legend += svg::text(x + 22, y, formatted("%s: %.3g%%", encoding.name.c_str(), 100 * share));
  }
  y += 2 * line_height;
  legend += svg::text(x, y, "Density of a cell", bold);
  constexpr int step = 20;
  for (int shade = 0; shade < shades; ++shade) {
    legend += svg::rectangle(x + step * shade, y + 10, step, 14,
                             formatted("fill='#6e7781' opacity='%.2f'", Shading::opacity(shade)));
  }
  const Shading shading(density);
  legend += svg::text(x, y + 40, formatted("%.3g%%", 100 * shading.least));
  return legend + svg::text(x + step * shades, y + 40, formatted("%.3g%%", 100 * shading.most),
                            "text-anchor='end'");
}

}  // namespace

std::string draw(const Positions &matrix, const std::vector<Part> &parts, const std::string &title,
                 const std::string &subtitle) {
  const int width = side_for(matrix.columns, matrix.rows);
  const int height = side_for(matrix.rows, matrix.columns);
  const Density density =
      measure_density(matrix, parts, std::min<int64_t>(matrix.rows, height / cell_side),
                      std::min<int64_t>(matrix.columns, width / cell_side));

  std::string body = svg::text(16, 26, title, "font-size='16' font-weight='bold'") +
                     svg::text(16, 46, subtitle) + draw_cells(density, width, height) +
                     draw_axes(matrix, width, height);
  if (matrix.entries() > 0) body += draw_legend(density, matrix.entries(), left + width + 24);

  // A font's widths are unknown here, so these are generous guesses.
  const auto heading_width =
      static_cast<int>(32 + std::max(11 * title.size(), 7 * subtitle.size()));
  const int legend_height = line_height * static_cast<int>(density.encodings.size() + 4) + 10;
  return svg::document(std::max(left + width + legend_width, heading_width),
                       top + std::max(height, legend_height) + 16, title, body);
}

}  // namespace libspla::command
