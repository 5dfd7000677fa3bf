// Test bodies that both the full tests and the reduced set for sanitizers run.
#pragma once

#include "sweep.hpp"

namespace conformance {

// The general product on views so placed. With no `out`, the result goes to y.
void check_views(const Case &test, const Plan &plan, const Placement &x, const Placement &y,
                 const Placement *out = nullptr);

// An updatable plan and its clone, before and after updates from each memory space.
void check_updates(const Case &test, const Storage &storage);

// Products of one plan with different external values.
void check_external_values(const Case &test, const Storage &storage);

// spla_csr_multiply on arrays so stored, with a workspace that holds garbage.
void check_plan_free(const Case &test, const Storage &storage);

// The least that spla_csr_multiply needs for a case: flags, and a workspace of garbage.
struct PlanFreeCall {
  PlanFreeCall(const Case &test, const spla_sparse &csr, const spla_product &operands);
  spla_status run() const;

  const Case &test;
  spla_sparse csr;
  spla_product product;
  Buffer workspace;
};

// Scratch for a product: garbage, aligned to 16 and no more, and never null.
Buffer make_workspace(Backend &backend, int64_t bytes);

// Sets alpha and beta to kAlpha and kBeta.
template <class Product>
void scale(Product &product) {
  product.alpha = &kAlpha;
  product.beta = &kBeta;
  product.scalar_type = SPLA_TYPE_F64;
}

// Makes a call that must not use the heap; on a GPU, captures it and launches the graph.
void run_captured(const Case &test, const std::function<spla_status()> &call);

// op(A) x for the problem's x, had `given` these values.
Expected product_with_values(const Case &test, const Sample &given, const Scalars &values);

}  // namespace conformance
