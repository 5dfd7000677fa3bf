// Forces the packeted format's encodings, and proves from what a plan reports that it has them.
#pragma once

#include "checks.hpp"

namespace conformance {

// A tuning with this encoding and these settings, under which any matrix is planned as a large or
// as a small one is. Only a large one gets compressed values, groups and block codes.
std::string large(const std::string &encoding_and_settings);
std::string small(const std::string &encoding_and_settings);

// Slices in each kernel that has them; rows of up to 15 entries get one lane.
std::vector<std::string> lane_for_each_row();

// Each encoding by itself, as in a large matrix.
std::vector<std::string> each_encoding(const std::string &settings = "");

bool is_large(const Case &test);

std::vector<spla_plan_part> parts_of(const Plan &plan);

// A plan whose parts have the encoding that the case's tuning names and no other; all three for
// "mixed".
Plan forced_plan(const Case &test, int32_t values = SPLA_VALUES_FIXED);

bool reason_has(const Plan &plan, const std::string &text);
void expect_reason_has(const Plan &plan, const std::string &text);

// To the percent, which is what a plan reports.
void expect_slots(const Plan &plan, int64_t slots, int64_t entries);

// What the reason says of the values; nothing if they are plain.
void expect_value_code(const Plan &plan, const std::string &description);

// For a plan with one kind of packet.
int64_t packets_in(const Plan &plan);

// The bits of op(A) x for the problem's x, once they have been checked.
Bytes checked_bits(const Case &test, const Plan &plan);

// With NaN in each element of x that no entry names, and Inf in a few others. The operation must
// be plain, and the sample general.
void check_padding(const Case &test, const Plan &plan);

}  // namespace conformance
