#include "tools/options.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdio>

#include "tools/support/names.hpp"
#include "tools/support/value_type.hpp"

namespace libspla::command {
namespace {

// getopt_long returns an option's letter, or for one that has none a number beyond all letters.
int code_of(const std::vector<Option> &options, size_t index) {
  return options[index].letter != 0 ? options[index].letter : 256 + static_cast<int>(index);
}

const Option *find_by_code(const std::vector<Option> &options, int code) {
  for (size_t index = 0; index < options.size(); ++index) {
    if (code_of(options, index) == code) return &options[index];
  }
  return nullptr;
}

void print_help(const char *subcommand, const Usage &usage, const std::vector<Option> &options) {
  std::printf("Usage: spla %s [options] %s\n\n%s\n\nOptions:\n", subcommand, usage.operands,
              usage.description);
  for (const Option &option : options) {
    std::string spelling = option.letter != 0 ? formatted("-%c, --", option.letter) : "    --";
    spelling += option.name;
    if (option.value_name != nullptr) {
      spelling += formatted(option.value_is_optional ? "[=%s]" : " %s", option.value_name);
    }
    std::printf("  %-25s %s\n", spelling.c_str(), option.help.c_str());
  }
}

// Words the fault that getopt_long has just met.
std::string describe_fault(Arguments arguments, const std::vector<Option> &options) {
  if (const Option *known = find_by_code(options, optopt)) {
    return formatted("--%s %s", known->name,
                     known->value_name != nullptr ? "needs a value" : "takes no value");
  }
  if (optopt != 0) return formatted("unknown option '-%c'", optopt);
  return formatted("unknown option '%s'", arguments[optind - 1]);
}

// getopt_long has just taken this option, perhaps from a prefix, which a later option could share.
void require_full_name(Arguments arguments, const Option &option) {
  const std::string_view typed = arguments[optind - (optarg == arguments[optind - 1] ? 2 : 1)];
  const std::string name(typed.substr(0, typed.find('=')));
  if (name.substr(2) == option.name) return;
  throw BadInput(formatted("unknown option '%s'; write --%s in full", name.c_str(), option.name));
}

}  // namespace

std::optional<std::vector<std::string>> parse(Arguments arguments, const Usage &usage) {
  std::vector<Option> options = usage.options;
  options.push_back({"help", nullptr, "show this text", nullptr, 'h'});

  std::string letters;
  std::vector<option> table;
  for (size_t index = 0; index < options.size(); ++index) {
    const Option &entry = options[index];
    int argument = entry.value_name != nullptr ? required_argument : no_argument;
    if (entry.value_is_optional) argument = optional_argument;
    table.push_back({entry.name, argument, nullptr, code_of(options, index)});
    if (entry.letter != 0) letters.append(1, entry.letter).append(argument, ':');
  }
  table.push_back({});

  const auto mistake = [&](const std::string &text) {
    return BadInput(formatted("%s; see 'spla %s --help'", text.c_str(), arguments[0]));
  };
  opterr = 0;
  const int count = static_cast<int>(arguments.size());
  while (true) {
    int index = -1;
    const int code = getopt_long(count, arguments.data(), letters.c_str(), table.data(), &index);
    if (code == -1) break;
    if (code == '?') throw mistake(describe_fault(arguments, options));
    if (index >= 0) require_full_name(arguments, options[index]);
    if (code == 'h') {
      print_help(arguments[0], usage, options);
      return std::nullopt;
    }
    find_by_code(options, code)->apply(optarg != nullptr ? optarg : "");
  }

  std::vector<std::string> operands(arguments.begin() + optind, arguments.end());
  if (operands.size() < usage.least_operands) {
    throw mistake(formatted("%s needs %s", arguments[0], usage.operands));
  }
  if (operands.size() > usage.most_operands) {
    throw mistake("unexpected argument '" + operands[usage.most_operands] + "'");
  }
  return operands;
}

Option switch_option(const char *name, const char *help, bool &target) {
  return {name, nullptr, help, [&target](const std::string &) { target = true; }};
}

Option device_option(int32_t &device) {
  return {
      "device", "DEVICE", "auto (default: a GPU if one works), cpu or cuda",
      [&device](const std::string &name) { device = choose("device", name, device_names).code; }};
}

Option type_option(int32_t &type) {
  return {"type", "TYPE", list_names(value_types()) + " (default: f64 or complex128)",
          [&type](const std::string &name) { type = choose("type", name, value_types()).code; }};
}

Option format_option(int32_t &format) {
  return {
      "format", "FORMAT", list_names(format_names) + " (default: auto)",
      [&format](const std::string &name) { format = choose("format", name, format_names).code; }};
}

Option output_option(std::string &path) {
  return {"output", "FILE", "where the result goes (default: standard output)",
          [&path](const std::string &given) { path = given; }, 'o'};
}

std::vector<std::string> split_at_commas(const std::string &list) {
  std::vector<std::string> items;
  for (size_t begin = 0; begin <= list.size();) {
    const size_t end = std::min(list.find(',', begin), list.size());
    items.push_back(list.substr(begin, end - begin));
    begin = end + 1;
  }
  return items;
}

}  // namespace libspla::command
