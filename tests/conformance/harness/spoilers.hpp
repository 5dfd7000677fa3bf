// Derives bad calls from a good one, by the types of its arguments.
#pragma once

#include <tuple>

#include "every_call.hpp"
#include "faults.hpp"

namespace conformance {

template <class Argument>
using Spoil = std::function<void(const char *how, Argument bad, std::shared_ptr<void> storage)>;

template <class Struct>
void spoil_struct(Struct *good, const Spoil<Struct *> &add) {
  struct Longer {
    std::remove_const_t<Struct> head;
    int64_t tail;
  };
  const auto with = [&](const char *how, auto change) {
    const auto copy = std::make_shared<Longer>(Longer{*good, 1});
    change(copy->head);
    add(how, &copy->head, copy);
  };
#define SPOIL(change) with(#change, [](auto &spoiled) { spoiled.change; })
  SPOIL(size = 0);
  if constexpr (std::is_const_v<Struct>) {
    SPOIL(size = sizeof(Longer));
    if constexpr (requires { good->flags; }) SPOIL(flags |= kUnknownFlag);
    if constexpr (requires { good->reserved; }) SPOIL(reserved = 1);
    if constexpr (requires { good->type; }) SPOIL(type = kUnknown);
    if constexpr (requires { good->memory; }) SPOIL(memory = kUnknown);
    if constexpr (requires { good->rows; }) SPOIL(rows = -1);
    if constexpr (requires { good->columns; }) SPOIL(columns = -1);
    if constexpr (requires { good->batches; }) SPOIL(batches = -1);
    if constexpr (requires { good->data; }) SPOIL(data = nullptr);
  }
#undef SPOIL
}

// `rule` is 'r' for a required argument, 'o' for one that may be NULL, and '-' for one that has no
// bad value.
template <class Argument>
void spoil_argument(Argument good, char rule, const Spoil<Argument> &add) {
  if (rule == '-') return;
  if constexpr (std::is_pointer_v<Argument>) {
    if (rule == 'r') add("NULL", nullptr, nullptr);
    if constexpr (requires { good->size; }) spoil_struct(good, add);
  } else if constexpr (std::is_integral_v<Argument>) {
    add("-1", static_cast<Argument>(-1), nullptr);
  }
}

// `clean_up` comes after each call.
template <class... Arguments>
ValidCall valid_call(const char *name, const std::function<void()> &clean_up,
                     spla_status (*function)(Arguments...), std::string_view rules,
                     std::type_identity_t<Arguments>... arguments) {
  using Tuple = std::tuple<Arguments...>;
  EXPECT(rules.size() == sizeof...(Arguments));
  const auto bind = [&](const Tuple &given, const std::shared_ptr<void> &storage) {
    return [function, given, storage, clean_up] {
      const spla_status status = std::apply(function, given);
      clean_up();
      return status;
    };
  };
  const Tuple good{arguments...};
  ValidCall call{{name, bind(good, nullptr)}, {}};
  const auto spoil_at = [&]<size_t index>(std::integral_constant<size_t, index>) {
    using Argument = std::tuple_element_t<index, Tuple>;
    spoil_argument<Argument>(
        std::get<index>(good), rules[index],
        [&](const char *how, Argument bad, const std::shared_ptr<void> &storage) {
          Tuple given = good;
          std::get<index>(given) = bad;
          call.spoiled.push_back(
              {"argument " + std::to_string(index + 1) + ", " + how, bind(given, storage)});
        });
  };
  [&]<size_t... indices>(std::index_sequence<indices...>) {
    (spoil_at(std::integral_constant<size_t, indices>{}), ...);
  }
  (std::index_sequence_for<Arguments...>{});
  return call;
}

}  // namespace conformance
