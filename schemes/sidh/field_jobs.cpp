// The field operations and the batched inversions, on the back end that SIDH_BACKEND names.
#include <string_view>
#include <vector>

#include SIDH_BACKEND
#include "schemes/common/plugin.h"
#include "schemes/sidh/field/encoding.h"
#include "schemes/sidh/field/extension.h"
#include "schemes/sidh/field/inverter.h"
#include "schemes/sidh/job.h"

namespace pqbatch::sidh {
namespace {

// One input of every item, in the field's own form. Results take the place of the first input.
template <class Field, class Value>
class Column {
 public:
  explicit Column(std::size_t most_items) : values_(Group<Field>::count(most_items)) {}

  void load(const pqbatch_call& call, std::size_t input) {
    groups_ = Group<Field>::count(call.count);
    for (std::size_t k = 0; k < groups_; ++k) {
      Group<Field>::of(call.count, k).read(values_[k], plugin::input(call, input));
    }
  }

  void store(const pqbatch_call& call) const {
    for (std::size_t k = 0; k < groups_; ++k) {
      Group<Field>::of(call.count, k).write(plugin::output(call, 0), values_[k]);
    }
    plugin::all_ok(call);
  }

  std::size_t groups() const { return groups_; }
  Value* data() { return values_.data(); }

 private:
  std::vector<Value> values_;
  std::size_t groups_ = 0;
};

template <class Field>
class ArithmeticJob final : public Job {
 public:
  ArithmeticJob(const pqbatch_setup& setup, const Options& options)
      : name_(setup.operation->name),
        binary_(setup.operation->input_count == 2),
        a_(setup.max_count),
        b_(binary_ ? setup.max_count : 0),
        inverter_(options.inversion) {}

  void load(pqbatch_call& call) override {
    a_.load(call, 0);
    if (binary_) {
      b_.load(call, 1);
    }
  }

  void run(pqbatch_call& /*call*/) override {
    auto* const a = a_.data();
    const auto* const b = b_.data();
    if (name_ == "multiply") {
      each([&](std::size_t k) { field_.multiply(a[k], a[k], b[k]); });
    } else if (name_ == "square") {
      each([&](std::size_t k) { field_.square(a[k], a[k]); });
    } else if (name_ == "add") {
      each([&](std::size_t k) { field_.add(a[k], a[k], b[k]); });
    } else if (name_ == "invert") {
      each([&](std::size_t k) { inverter_.each_lane(a[k], a[k]); });
    } else {
      each([&](std::size_t k) { inverter_.whole_group(a[k], a[k]); });
    }
  }

  void store(pqbatch_call& call) override { a_.store(call); }

 private:
  template <class Step>
  PQBATCH_INLINE void each(Step step) {
    for (std::size_t k = 0, groups = a_.groups(); k < groups; ++k) {
      step(k);
    }
  }

  std::string_view name_;
  bool binary_;
  Column<Field, typename Field::Element> a_;
  Column<Field, typename Field::Element> b_;
  Field field_;
  Inverter<Field> inverter_;
};

template <class Field>
class InversionJob final : public Job {
 public:
  InversionJob(const pqbatch_setup& setup, const Options& options)
      : method_(options.method),
        x_(setup.max_count),
        norms_(method_ == Method::kPbInv ? 2 * Group<Field>::count(setup.max_count) : 0),
        products_(method_ == Method::kQuadratic || method_ == Method::kMontgomery
                      ? 2 * Group<Field>::count(setup.max_count)
                      : 0),
        inverter_(options.inversion) {}

  void load(pqbatch_call& call) override { x_.load(call, 0); }

  void run(pqbatch_call& /*call*/) override {
    const auto each = [this](Element& r, const Element& a) { inverter_.each_lane(r, a); };
    const auto once = [this](Element& r, const Element& a) { inverter_.whole_group(r, a); };
    const std::size_t n = x_.groups();
    switch (method_) {
      case Method::kSingle:
        return inversion::single(fp2_, n, x_.data(), x_.data(), each);
      case Method::kQuadratic:
        return inversion::quadratic(fp2_, n, x_.data(), x_.data(), products_.data(), once);
      case Method::kMontgomery:
        return inversion::montgomery(fp2_, n, x_.data(), x_.data(), products_.data(), once);
      case Method::kPbInv:
        return inversion::pb_inv(fp2_, n, x_.data(), x_.data(), norms_.data(), once);
    }
  }

  void store(pqbatch_call& call) override { x_.store(call); }

 private:
  using Element = typename Field::Element;

  Method method_;
  Column<Field, Complex<Element>> x_;
  std::vector<Element> norms_;
  std::vector<Complex<Element>> products_;
  Extension<Field> fp2_;
  Inverter<Field> inverter_;
};

}  // namespace

template <class Prime>
Job* FieldJobs<Prime>::arithmetic(const pqbatch_setup& setup, const Options& options) {
  return new ArithmeticJob<FieldOf<Prime>>(setup, options);
}

template <class Prime>
Job* FieldJobs<Prime>::inversion(const pqbatch_setup& setup, const Options& options) {
  return new InversionJob<FieldOf<Prime>>(setup, options);
}

#define SIDH_INSTANTIATE(bits)               \
  template class Inverter<FieldOf<P##bits>>; \
  template struct FieldJobs<P##bits>;
SIDH_FOR_FIELD_PRIMES(SIDH_INSTANTIATE)

}  // namespace pqbatch::sidh
