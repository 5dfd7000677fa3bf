#include "packeted/value_coding.hpp"

#include <cmath>

#include "packeted/describe.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

Number number_in(const ValueBits &bits, int32_t type) {
  return visit_type(type, [&]<class T>(T value) {
    const uint64_t words[] = {bits.low, bits.high};
    std::memcpy(&value, words, sizeof value);
    return to_number(value);
  });
}

}  // namespace

void ValueCoding::compress(const Runner &runner, const UntypedValues &values,
                           const OrderedRows &matrix) {
  const bool has_doubles = visit_type(values.type, []<class T>(T) { return can_narrow<T>; });
  const ValueSurvey blank{.distinct = {}, .too_many = 0, .too_precise = has_doubles ? 0 : 1};
  const auto shared = runner.upload(&blank, 1);
  runner.run(divide_up(matrix.entries, SurveyValues::tile),
             SurveyValues{matrix, values, shared.data()});
  const ValueSurvey survey = runner.download(shared)[0];
  if (survey.too_precise == 0) code_ = ValueCode::narrow;
  if (survey.too_many != 0) return;

  const Temporary<ValueBits> listed(runner, ValueSet::places);
  runner.run(ValueSet::places, ListValues{values, shared.data(), listed.data()});
  const std::vector<ValueBits> places = runner.download(listed);
  std::vector<ValueBits> distinct;
  for (int place = 0; place < ValueSet::places; ++place) {
    if (survey.distinct.sources[place] == 0) continue;
    // Padding multiplies one of the values by zero.
    const Number number = number_in(places[place], values.type);
    if (!std::isfinite(number.re) || !std::isfinite(number.im)) return;
    distinct.push_back(places[place]);
  }
  if (distinct.empty() || distinct.size() > dictionary_size) return;
  std::sort(distinct.begin(), distinct.end());
  distinct_ = std::move(distinct);
  code_ = distinct_.size() == 1 ? ValueCode::single : ValueCode::dictionary;
}

std::string ValueCoding::describe() const { return describe_code(code_, distinct_.size()); }

void ValueCoding::fill(PacketedView &view, int32_t type, Storage &storage) const {
  view.value_code = code_;
  if (code_ == ValueCode::single) view.single_value = number_in(distinct_[0], type);
  if (code_ != ValueCode::dictionary) return;
  std::vector<char> dictionary(distinct_.size() * type_bytes(type));
  for (int64_t index = 0; index < std::ssize(distinct_); ++index)
    write_number(type, dictionary.data(), index, number_in(distinct_[index], type));
  view.dictionary = storage.copy_of(dictionary);
}

void *ValueCoding::store(const Runner &runner, const UntypedValues &values, IndexArray map,
                         int64_t slots, Storage &storage) const {
  void *stored = storage.allocate(slots * stored_bytes(code_, type_bytes(values.type)));
  if (code_ == ValueCode::plain) {
    runner.backend().gather_values(stored, values.type, values.source, {map}, slots,
                                   runner.stream());
  } else {
    const auto sorted = runner.upload(distinct_);
    runner.run(slots, EncodeValues{values, map, code_, sorted.data(), sorted.size(), stored});
  }
  runner.backend().synchronize(runner.stream());
  return stored;
}

}  // namespace libspla::core
