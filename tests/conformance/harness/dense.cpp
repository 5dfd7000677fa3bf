#include "dense.hpp"

#include <algorithm>

namespace conformance {
namespace {

// Inputs have no guard, so that the sanitizers see a read past their end.
constexpr size_t kOutputGuardBytes = 256;

spla_dense view_without_data(int32_t type, int64_t rows, const Placement &placement) {
  auto view = blank<spla_dense>();
  view.flags = placement.flags;
  view.type = type;
  view.memory = placement.memory;
  view.rows = rows;
  view.columns = placement.width;
  view.batches = placement.batches;
  if ((placement.flags & SPLA_DENSE_CONTIGUOUS) == 0) {
    view.row_stride = placement.row_stride;
    view.column_stride = placement.column_stride;
    view.batch_stride = placement.batch_stride;
  }
  return view;
}

}  // namespace

Placement Placement::in_batches(int64_t count, int64_t rows) const {
  Placement result = *this;
  result.batches = count;
  result.batch_stride = std::max(rows * std::abs(row_stride), width * std::abs(column_stride)) + 3;
  return result;
}

Dense::Positions::Positions(int64_t element_bytes, int64_t rows, const Placement &placement,
                            size_t guard_bytes) {
  if (rows == 0 || placement.width == 0) return;
  const int64_t down = placement.row_stride * element_bytes;
  const int64_t across = placement.column_stride * element_bytes;
  const int64_t apart = placement.batch_stride * element_bytes;
  const int64_t origin = static_cast<int64_t>(guard_bytes) -
                         std::min<int64_t>(0, (rows - 1) * down) -
                         std::min<int64_t>(0, (placement.width - 1) * across) -
                         std::min<int64_t>(0, (placement.batches - 1) * apart);
  elements.reserve(rows * placement.width * placement.batches);
  for (int64_t batch = 0; batch < placement.batches; ++batch) {
    for (int64_t j = 0; j < placement.width; ++j) {
      const int64_t top = origin + batch * apart + j * across;
      for (int64_t i = 0; i < rows; ++i) elements.push_back(top + i * down);
    }
  }
  buffer_bytes = *std::max_element(elements.begin(), elements.end()) + element_bytes + guard_bytes;
}

Dense::Dense(Backend &backend, int32_t type, int64_t rows, const Scalars &values,
             const Placement &placement, size_t guard_bytes)
    : view_(view_without_data(type, rows, placement)),
      positions_(static_cast<int64_t>(describe(type).bytes), rows, placement, guard_bytes),
      buffer_(backend, image_of(values), placement.memory,
              placement.barely_aligned ? describe(type).alignment() : 0) {
  if (buffer_.data()) view_.data = buffer_.data() + positions_.elements.front();
}

Dense Dense::input(Backend &backend, int32_t type, int64_t rows, const Scalars &values,
                   const Placement &placement) {
  return {backend, type, rows, values, placement, 0};
}

Dense Dense::output(Backend &backend, int32_t type, int64_t rows, const Scalars &values,
                    const Placement &placement) {
  return {backend, type, rows, values, placement, kOutputGuardBytes};
}

spla_dense Dense::column(int64_t index) const {
  spla_dense view = view_;
  view.data = buffer_.data() + positions_.elements.at(index * view_.rows);
  view.columns = 1;
  return view;
}

Bytes Dense::image_of(const Scalars &values) const {
  EXPECT(values.empty() || values.size() == positions_.elements.size());
  Bytes image(positions_.buffer_bytes, kPoison);
  for (size_t k = 0; k < values.size(); ++k) {
    store(view_.type, values[k], &image[positions_.elements[k]]);
  }
  return image;
}

void Dense::write(const Scalars &values) { buffer_.write(image_of(values)); }

Scalars Dense::read() const {
  Bytes image = buffer_.read();
  Scalars values;
  values.reserve(positions_.elements.size());
  for (size_t position : positions_.elements) values.push_back(load(view_.type, &image[position]));
  const size_t element_bytes = describe(view_.type).bytes;
  for (size_t position : positions_.elements) std::fill_n(&image[position], element_bytes, kPoison);
  if (image != Bytes(image.size(), kPoison)) throw Failure("memory beside the view was written");
  return values;
}

Scalars Dense::batch(int64_t index) const {
  const Scalars values = read();
  const int64_t count = view_.rows * view_.columns;
  const auto first = values.begin() + (view_.batches == 1 ? 0 : index * count);
  return {first, first + count};
}

}  // namespace conformance
